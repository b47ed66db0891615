// Shortlists from a k-d tree, for tables of few columns.
#pragma once

#include "hierarchy/neighbours/kd_tree.h"
#include "hierarchy/neighbours/shortlists.h"

namespace fastmva {

// Lists each point's nearest within `radius`, in the tree's order and the tree's norm.
//
// `weighing(packet)` gives a function of (Vec norm, Index other) that turns norms into distances.
// It never falls as the norm grows, and with kNone it gives the least that any other could.
template <class Weighing>
Shortlists search_tree(const KdTree& tree, double radius, Weighing weighing, Team& team) {
  constexpr int kLength = Shortlist::kLength;
  Shortlists found(tree.size());
  const auto list_packet = [&](Index packet) {
    const auto weigh = weighing(packet);
    const Vec own = lane_numbers<Vec>() + double(packet);
    NearestInLanes<kLength> nearest(splat(radius));
    const auto enter = [&](KdTree::Node, Vec least) { return nearest.wants(weigh(least, kNone)); };
    const auto point_in = [&](int lane) { return min(packet + lane, tree.size() - 1); };
    tree.search(packet, point_in, enter, [&](Index other, Vec norm) {
      const Vec offered = select(own == double(other), splat(kInfinity), weigh(norm, other));
      if (nearest.wants(offered)) nearest.offer(offered, other);
    });
    for (int lane = 0; lane < min<Index>(kLanes, tree.size() - packet); ++lane) {
      Shortlist& list = found.lists[packet + lane];
      for (int k = 0; k < kLength; ++k) {
        list.distances[k] = nearest.distances[k][lane];
        list.rivals[k] = {static_cast<std::int32_t>(nearest.items[k][lane]), 1};
      }
      found.radii[packet + lane] = list.last();
    }
  };
  team.run_ranges(tree.size(), 256, tree.cycles_per_search(), [&](Index packet, Index last, int) {
    for (; packet < last; packet += kLanes) list_packet(packet);
  });
  return found;
}

}  // namespace fastmva
