// Clusters that know only their shortlists, and what those prove about who is nearest.
//
// Every list keeps this true: a cluster is no nearer than the least entry for any of its parts, or
// than the radius if none is listed. Reducibility carries that through the merges of others, and
// the update of Lance and Williams, which is monotone, through the owner's own.
#pragma once

#include "hierarchy/linkage/job.h"
#include "hierarchy/neighbours/shortlists.h"

namespace fastmva {

// `nearest` and `merge_lists` change only their own clusters' lists, so many may run at once.
class ListedClusters {
  static constexpr int kLength = Shortlist::kLength;

 public:
  ListedClusters(Shortlists shortlists, const std::vector<double>& sizes, const Job& job);

  // Of units; 0 once it is part of another.
  std::int32_t members(Index cluster) const { return clusters_[cluster].members; }

  // The nearest, or only a bound. `measure(other)` is the exact distance to another cluster.
  template <class Measure>
  Neighbour nearest(Index owner, Measure measure) {
    const Shortlist& list = shortlists_.lists[owner];
    std::int32_t measured[kLength], *end = measured;
    while (list.rivals[0].unit != kNone) {
      if (is_exact(list.rivals[0])) {
        if (job_.refuses_ties) job_.require_gap(list.distances[0], runner_up(owner));
        return {list.distances[0], list.rivals[0].unit};
      }
      const std::int32_t other = roots_[list.rivals[0].unit];
      const bool is_new = std::find(measured, end, other) == end;
      if (is_new) *end++ = other;
      replace_first(owner, other, is_new ? measure(other) : kInfinity);
    }
    // A bound that just reaches a rival's distance would hide a tie.
    return {shortlists_.radii[owner] * (job_.refuses_ties ? 1 - 1e-9 : 1), kNone};
  }

  // The same, without measuring.
  Neighbour known_nearest(Index owner) const;

  // Each cluster of at most so many members, as `a`, with the rivals that it knows only a bound
  // for.
  Merges unmeasured_pairs(Index most_members) const;
  // Takes those pairs, with their distances.
  void record(const Merges& pairs);

  // A merge has two steps: this gives b the list of both, and `join` makes a part of b.
  void merge_lists(const Merge& merge, int worker);
  void join(const Merge& merge);

 private:
  struct Cluster {
    double size;
    std::int32_t members, last;  // they run from its own unit to `last`
  };

  bool is_exact(Rival rival) const {
    return rival.members != Rival::kBound && members(rival.unit) == rival.members;
  }
  double runner_up(Index owner) const;
  void replace_first(Index owner, std::int32_t other, double distance);

  Shortlists shortlists_;
  const Job& job_;
  const double smallest_size_;  // Ward's update is least for the smallest cluster
  std::vector<Cluster> clusters_;
  std::vector<std::int32_t> roots_, next_;  // by unit
  PerWorker<std::vector<std::uint8_t>>
      places_;  // of each cluster among a merge's rivals, if it is one
};

}  // namespace fastmva
