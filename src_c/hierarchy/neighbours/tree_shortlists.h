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
    const Vec own = lanewise<Vec>([&](int lane) { return packet + lane; });
    Vec distances[kLength], units[kLength];
    std::fill_n(distances, kLength, splat(radius));
    std::fill_n(units, kLength, splat<double>(kNone));
    const auto enter = [&](KdTree::Node, Vec to_box) {
      return lanes_below(weigh(to_box, kNone), distances[kLength - 1]);
    };
    tree.search(packet, enter, [&](Index other, Vec norm) {
      const Vec unit = splat(double(other));
      const Vec offered = select(own == unit, splat(kInfinity), weigh(norm, other));
      if (!lanes_below(offered, distances[kLength - 1])) return;
      FASTMVA_UNROLL
      for (int k = kLength - 1; k >= 0; --k) {
        const Vec before = k ? distances[k - 1] : splat(-kInfinity);
        const Vec entering = select(offered < before, units[max(k - 1, 0)], unit);
        units[k] = select(offered < distances[k], entering, units[k]);
        distances[k] = min(distances[k], max(before, offered));
      }
    });
    for (int lane = 0; lane < min<Index>(kLanes, tree.size() - packet); ++lane) {
      Shortlist& list = found.lists[packet + lane];
      for (int k = 0; k < kLength; ++k) {
        list.distances[k] = distances[k][lane];
        list.rivals[k] = {static_cast<std::int32_t>(units[k][lane]), 1};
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
