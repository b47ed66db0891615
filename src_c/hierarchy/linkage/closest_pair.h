// Always the closest pair of all, for the linkages that are not reducible.
//
// After Müllner (2011), "Modern hierarchical, agglomerative clustering algorithms", section 3.1: a
// priority queue holds a lower bound for each cluster, which is renewed only when it comes first.
// Here a cluster answers for its pairs with older ones, so a merge lowers no other cluster's bound.
#pragma once

#include <queue>

#include "hierarchy/argmin.h"
#include "hierarchy/neighbours/shortlists.h"

namespace fastmva {

// The nearest of the later units that never merged, whose floors are 0 and not infinite. A source
// holds these entries side by side.
inline Neighbour nearest_after(const Source& source, Index unit, const double* floors, Tile& tile) {
  Neighbour near{kInfinity, kNone};
  for_each_tile(source, {&unit, 1}, tile, [&](Items, Index left, Index right) {
    const double* row = tile.row(0);
    const Neighbour found = argmin(max(left, unit + 1), right, [&](Index j) {
      return max(load_first(row + j, max<Index>(right - j, 0), kInfinity), load(floors + j));
    });
    if (found.distance < near.distance) near = found;
  });
  return near;
}

// `shortlists` are exact, or empty. `Clusters` offers `merge` and `is_full`, as for the chain, and
//   Neighbour nearest_older(Index)   of two clusters that never merged, one at least sees the other
template <class Clusters>
Merges join_closest_pairs(Clusters& clusters, Index count, const Shortlists& shortlists,
                          double limit, Team& team) {
  struct Bound {
    double distance;
    std::int32_t cluster, other, as_of;

    bool operator<(const Bound& bound) const {  // the queue gives its greatest first
      return distance > bound.distance || (distance == bound.distance && cluster > bound.cluster);
    }
  };
  std::vector<Bound> room;
  room.reserve(2 * count);
  std::priority_queue queue(std::less<Bound>(), std::move(room));
  std::vector<Index> changed(count);  // at which step
  Merges merges;
  merges.reserve(count);

  const auto from_shortlist = [&](Index cluster) -> Neighbour {
    const Shortlist& list = shortlists.lists[cluster];
    for (int k = 0; k < Shortlist::kLength && list.rivals[k].unit != kNone; ++k)
      if (!changed[list.rivals[k].unit]) return {list.distances[k], list.rivals[k].unit};
    return {shortlists.radii[cluster], kNone};
  };
  const auto renew = [&](Index cluster, double old_bound) {
    Neighbour near{old_bound, kNone};
    if (shortlists.count() && !changed[cluster]) near = from_shortlist(cluster);
    if (near.item == kNone && near.distance <= old_bound) near = clusters.nearest_older(cluster);
    if (!(near.distance < limit)) return;
    queue.push({near.distance, static_cast<std::int32_t>(cluster),
                static_cast<std::int32_t>(near.item), static_cast<std::int32_t>(merges.size())});
  };

  for (Index cluster = 0; cluster < count; ++cluster) renew(cluster, -1);
  for (Index steps = 1; !queue.empty() && !clusters.is_full(); ++steps) {
    if (steps % 64 == 0) team.checkpoint();
    const Bound first = queue.top();
    queue.pop();
    if (changed[first.cluster] > first.as_of) continue;
    if (first.other == kNone || changed[first.other] > first.as_of) {
      renew(first.cluster, first.distance);
      continue;
    }
    const auto [a, b] = std::minmax(first.cluster, first.other);
    merges.push_back({a, b, first.distance});
    clusters.merge(a, b, first.distance);
    changed[a] = changed[b] = merges.size();
    renew(b, first.distance);
  }
  return merges;
}

}  // namespace fastmva
