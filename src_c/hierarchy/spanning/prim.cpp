#include "hierarchy/spanning/prim.h"

#include "distance/entry_check.h"
#include "hierarchy/argmin.h"

namespace fastmva {

Merges prim(const Source& source, Team& team) {
  const Index count = source.size(), padded = count + kScanStep;
  // For each item outside the tree: how far it is from the tree, and from which item.
  std::vector<Index> outside = index_range(1, count);
  std::vector<double> storage(3 * padded, kInfinity);
  double *gaps = storage.data(), *anchors = gaps + padded, *row = anchors + padded;
  PerWorker<Tile> tiles(team);
  EntryCheck check;
  Merges edges;
  edges.reserve(count);

  for (Index newest = 0; !outside.empty();) {
    const Index left = outside.size();
    read_row(source, newest, outside, row, tiles, team);
    for (Index k = 0; k < left; k += kLanes) {
      const Vec offered = load_first(&row[k], left - k), gap = load(&gaps[k]);
      check.add(offered);
      store(&anchors[k], select(offered < gap, splat(double(newest)), load(&anchors[k])));
      store(&gaps[k], min(offered, gap));
    }
    std::fill_n(&gaps[left], kLanes, kInfinity);
    check.verdict();

    const auto [length, k] = argmin(0, left, [&](Index at) { return load(&gaps[at]); });
    newest = outside[k];
    edges.push_back({static_cast<Index>(anchors[k]), newest, length});
    outside.erase(outside.begin() + k);
    std::copy(&gaps[k + 1], &gaps[left + 1], &gaps[k]);
    std::copy(&anchors[k + 1], &anchors[left], &anchors[k]);
    team.set_progress(1 - double(left) * left / count / count);
  }
  return edges;
}

}  // namespace fastmva
