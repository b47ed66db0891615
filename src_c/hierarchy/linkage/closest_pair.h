// Always the closest pair of all, for the linkages that are not reducible.
//
// After Müllner (2011), "Modern hierarchical, agglomerative clustering algorithms", section 3.1: a
// priority queue holds a lower bound for each cluster, which is renewed only when it comes first.
// Here a cluster answers for its pairs with older ones, so a merge lowers no other cluster's bound.
#pragma once

#include "hierarchy/argmin.h"
#include "hierarchy/linkage/conga_line.h"
#include "hierarchy/linkage/tournament.h"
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

// Turns of the queue for each cluster. Ordinary data take a few.
constexpr Index kCrowdedTurns = 24;

// What becomes of a queue that grows crowded.
enum class IfCrowded { kGoOn, kStop, kLayLines };

// `shortlists` are exact, or empty. `Clusters` offers `merge` and `is_full`, as for the chain, and
//   Neighbour nearest_older(Index)   of two clusters that never merged, one at least sees the other
template <IfCrowded kIfCrowded = IfCrowded::kLayLines, class Clusters>
Merges join_closest_pairs(Clusters& clusters, Index count, const Shortlists& shortlists,
                          double limit, Team& team) {
  struct State {
    Index changed_at = 0, bound_as_of = 0;  // steps
    Index partner = kNone;                  // at its bound
  };
  std::vector<State> states(count);
  Merges merges(count - 1);
  Index step = 0;

  const auto from_shortlist = [&](Index cluster) -> Neighbour {
    const Shortlist& list = shortlists.lists[cluster];
    for (int k = 0; k < Shortlist::kLength && list.rivals[k].unit != kNone; ++k)
      if (!states[list.rivals[k].unit].changed_at) return {list.distances[k], list.rivals[k].unit};
    return {shortlists.radii[cluster], kNone};
  };
  const auto renew = [&](Index cluster, double old_bound) {
    State& state = states[cluster];
    Neighbour near{old_bound, kNone};
    if (shortlists.count() && !state.changed_at) near = from_shortlist(cluster);
    if (near.item == kNone && near.distance <= old_bound) near = clusters.nearest_older(cluster);
    state.partner = near.item, state.bound_as_of = step;
    return near.distance;
  };

  Tournament bounds(count, [&](Index cluster) { return renew(cluster, -1); });
  Index turns = 0;
  const auto is_crowded = [&] {
    return kIfCrowded != IfCrowded::kGoOn && turns > kCrowdedTurns * count;
  };
  while (bounds.least().distance < limit && !clusters.is_full() && !is_crowded()) {
    if (++turns % 64 == 0) team.checkpoint();
    auto [bound, cluster] = bounds.least();
    const Index partner = states[cluster].partner;
    if (partner != kNone && states[partner].changed_at <= states[cluster].bound_as_of) {
      const Index a = min(cluster, partner), b = cluster = max(cluster, partner);
      merges[step++] = {a, b, bound};
      clusters.merge(a, b, bound);
      states[a].changed_at = states[b].changed_at = step;
      bounds.set(a, kInfinity);
    }
    bounds.set(cluster, renew(cluster, bound));
  }
  merges.resize(step);
  if constexpr (kIfCrowded == IfCrowded::kLayLines)
    if (is_crowded()) CongaLines(clusters, count, team).extend(merges, limit);
  return merges;
}

}  // namespace fastmva
