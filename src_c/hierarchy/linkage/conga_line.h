// Closest pairs where a few hubs are everyone's nearest, so that each merge would renew every
// bound.
//
// By the multiple conga lines of Eppstein (2000), "Fast hierarchical clustering and other
// applications of dynamic closest pairs". A line is a path from each cluster to its nearest that is
// not yet on the path, so it leads to no cluster twice. The worst case is O(n^2.5).
#pragma once

#include "base/team.h"
#include "hierarchy/merges.h"

namespace fastmva {

// `Clusters` offers `merge` and `is_full`, as for the chain, and
//   Neighbour nearest_outside(Index, Span<Index> others)
//   double distance(Index, Index)
template <class Clusters>
class CongaLines {
 public:
  CongaLines(Clusters& clusters, Index count, Team& team)
      : clusters_(clusters), team_(team), links_(count) {}

  // Goes on from the merges that have been made, and adds to them.
  void extend(Merges& merges, double limit) {
    std::vector<Index> live = index_range(0, links_.size());
    for (const Merge& merge : merges) live[merge.a] = kNone;
    live.erase(std::remove(live.begin(), live.end(), kNone), live.end());

    for (orphans_ = live; !clusters_.is_full();) {
      lay_line();
      const Index first = *std::min_element(live.begin(), live.end(), [&](Index x, Index y) {
        return links_[x].distance < links_[y].distance;
      });
      const auto [distance, second] = links_[first];
      if (!(distance < limit)) return;
      const Index a = min(first, second), b = max(first, second);
      merges.push_back({a, b, distance});
      clusters_.merge(a, b, distance);

      live.erase(std::lower_bound(live.begin(), live.end(), a));
      for (const Index cluster : live)
        if (cluster == b || links_[cluster].item == a || links_[cluster].item == b)
          orphans_.push_back(cluster);
    }
  }

 private:
  // Gives every pair that holds an orphan to one of its two clusters, whose link is then no longer
  // than that pair. An orphan looks at all that are off the line, and any other only at the
  // orphans.
  void lay_line() {
    for (const Index orphan : orphans_) links_[orphan] = {kInfinity, kNone};
    line_.clear();
    for (Index head = kNone; !orphans_.empty(); team_.checkpoint()) {
      if (head == kNone) head = orphans_.back();
      line_.push_back(head);
      const auto place = std::find(orphans_.begin(), orphans_.end(), head);
      const bool is_orphan = place != orphans_.end();
      if (is_orphan) orphans_.erase(place);
      const Neighbour next =
          is_orphan ? clusters_.nearest_outside(head, line_) : nearest_orphan(head);
      if (next.distance < links_[head].distance) links_[head] = next;
      head = next.item;
    }
  }

  Neighbour nearest_orphan(Index cluster) {
    Neighbour near{kInfinity, kNone};
    for (const Index orphan : orphans_)
      if (const double distance = clusters_.distance(cluster, orphan); distance < near.distance)
        near = {distance, orphan};
    return near;
  }

  Clusters& clusters_;
  Team& team_;
  std::vector<Neighbour> links_;  // by cluster
  std::vector<Index> orphans_;    // which have lost their links
  std::vector<Index> line_;
};

}  // namespace fastmva
