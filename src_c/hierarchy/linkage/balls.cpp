#include "hierarchy/linkage/balls.h"

#include "hierarchy/argmin.h"

namespace fastmva {

std::vector<std::vector<Index>> group_by_pivots(const Points& points, Index count, Team& team) {
  const std::vector<Index> all = index_range(0, points.count);
  if (count < 2) return {all};
  std::vector<Point> pivots;
  for (const Index item : spread_sample(points.count, points.count / count))
    pivots.push_back(points[item]);
  count = pivots.size();
  const InnerProducts<float> products(points, points.with(pivots), team);
  std::vector<Neighbour> nearest(points.count, {kInfinity, 0});
  PerWorker<Tile> tiles(team);
  const double cycles = points.count * count * (1 + points.table.columns / 32.0);
  team.run_ranges(points.count, Tile::kMaxRows, cycles, [&](Index first, Index last, int worker) {
    constexpr Index kWidth = 256;
    Tile& tile = tiles[worker];
    for (Index left = 0; left < count; left += kWidth) {
      const Index right = min(count, left + kWidth);
      products.read(
          Items(all).slice(first, last), left, right, tile,
          [](Vec squared, Index, Index) { return squared; }, [](Index, Index) {});
      for (Index i = first; i < last; ++i) {
        const Neighbour found = argmin(left, right, [&, row = tile.row(i - first)](Index j) {
          return load_first(row + j, max<Index>(right - j, 0), kInfinity);
        });
        if (found.distance < nearest[i].distance) nearest[i] = found;
      }
    }
  });
  std::vector<std::vector<Index>> groups(count);
  for (const Index item : all) groups[nearest[item].item].push_back(item);
  groups.erase(std::remove(groups.begin(), groups.end(), std::vector<Index>()), groups.end());
  return groups;
}

Balls::Balls(const Summaries& summaries, const std::vector<std::vector<Index>>& groups, Team& team)
    : summaries_(summaries),
      nearest_trait_(summaries.nearest_trait()),
      offsets_(groups.size() * summaries.columns()),
      centres_(find_centres(groups)),
      radii_(round_up(groups.size(), Tile::kAlignment), -kInfinity),
      products_(summaries.points(), summaries.points().with(centres_), team) {
  team.run(groups.size(), summaries.count() * summaries.cycles(), [&](Index ball, int) {
    for (const Index cluster : groups[ball])
      radii_[ball] = max(radii_[ball], distance(ball, cluster));
  });
}

// The means, each as an offset from the row of its first member.
std::vector<Point> Balls::find_centres(const std::vector<std::vector<Index>>& groups) {
  const Index columns = summaries_.columns();
  std::vector<Point> centres;
  for (const std::vector<Index>& group : groups) {
    const double *row = summaries_.points()[group[0]].row, share = 1.0 / group.size();
    double* offset = &offsets_[centres.size() * columns];
    for (const Index cluster : group) {
      const Point member = summaries_.points()[cluster];
      for (Index c = 0; c < columns; ++c)
        offset[c] += share * (member.row[c] - row[c] + member.offset[c]);
    }
    centres.push_back({row, offset});
  }
  return centres;
}

double Balls::distance(Index ball, Index cluster) const {
  return std::sqrt(summaries_.squared_gap(centres_[ball], summaries_.points()[cluster]));
}

Index Balls::admit(Index cluster, Index a, Index b) {
  const double to_a = distance(a, cluster), to_b = a == b ? to_a : distance(b, cluster);
  const Index ball = to_a < to_b ? a : b;
  radii_[ball] = max(radii_[ball], min(to_a, to_b));
  return ball;
}

}  // namespace fastmva
