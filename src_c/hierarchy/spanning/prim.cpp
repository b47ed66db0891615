#include "hierarchy/spanning/prim.h"

#include "distance/entry_check.h"
#include "distance/real_metrics.h"

namespace fastmva {

namespace {
constexpr Index kMostInside = 32;
}  // namespace

Merges prim(const Table& plain, Team& team) {
  constexpr Index kAtOnce = 4 * kLanes;  // sums that do not wait for each other
  const Index count = plain.rows, columns = plain.columns, padded = round_up(count, kAtOnce);
  const Buffer<double> storage(padded * (columns + 1));
  double *const row = storage.data(), *const panels = row + padded;
  Index packed = 0;
  return prim(count, kMostInside, [&](Index item, Index, Items others) {
    if (std::exchange(packed, others.size()) != others.size()) {
      team.set_progress(1 - double(packed) * packed / count / count);
      team.checkpoint();
      for (Index left = 0; left < round_up(packed, kAtOnce); left += kLanes) {
        const auto row_at = [&](Index k) { return plain.row(others[min(left + k, packed - 1)]); };
        if (sum_of(pack_panel(row_at, kLanes, columns, panels + left * columns)) != 0)
          throw InvalidEntry();
      }
    }
    const double* own = plain.row(item);
    for (Index left = 0; left < packed; left += kAtOnce) {
      Vec sums[kAtOnce / kLanes]{};
      for (Index c = 0; c < columns; ++c) {
        FASTMVA_UNROLL
        for (int k = 0; k < kAtOnce; k += kLanes)
          sums[k / kLanes] =
              Euclidean().add(sums[k / kLanes], splat(own[c]),
                              load(panels + (left + k) * columns + c * kLanes), Unweighted());
      }
      FASTMVA_UNROLL
      for (int k = 0; k < kAtOnce; k += kLanes) store(row + left + k, sqrt(sums[k / kLanes]));
    }
    return row;
  });
}

Merges prim(const Source& source, Team& team) {
  const Index count = source.size();
  std::vector<double> row(count + kLanes);
  PerWorker<Tile> tiles(team);
  return prim(count, kMostInside, [&](Index item, Index place, Items others) {
    team.set_progress(1 - double(others.size()) * others.size() / count / count);
    read_row(source, item, others, row.data(), tiles, team);
    row[place] = 0;
    EntryCheck check;
    check.add(row.data(), others.size());
    check.verdict();
    return row.data();
  });
}

}  // namespace fastmva
