// Nearest neighbours among summaries, one scan at a time: float32 screens and float64 decides.
#pragma once

#include "hierarchy/linkage/summaries.h"

namespace fastmva {

// Has the interfaces of chain.h, closest_pair.h and conga_line.h.
class LiveSummaries {
 public:
  // With `takes_roots`, distances are the square roots of the summaries' own.
  LiveSummaries(Summaries& summaries, Team& team, bool takes_roots = false);

  Neighbour nearest(Index cluster) { return scan(cluster, kInfinity); }
  Neighbour nearest_older(Index cluster) { return scan(cluster, births_[slots_[cluster]]); }
  Neighbour nearest_outside(Index cluster, Items others);
  double distance(Index a, Index b) const {
    return takes_roots_ ? summaries_.root_distance(a, b) : summaries_.distance(a, b);
  }
  void merge(Index a, Index b, double distance);
  void retire(Index cluster);
  void set_aside(Index) {}
  bool is_full() const { return false; }

 private:
  Neighbour scan(Index cluster, double born_by);

  Summaries& summaries_;
  Team& team_;
  const bool takes_roots_;
  InnerProducts<float> products_;
  double step_ = 0;
  std::vector<Index> slots_;
  // By slot. The last cluster fills each gap, and an empty slot was born at NaN.
  std::vector<Index> clusters_;
  std::vector<double> births_, traits_, bounds_;
  std::vector<double> block_bounds_;
  std::vector<float> query_;
};

}  // namespace fastmva
