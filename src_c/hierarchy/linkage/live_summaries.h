// Nearest neighbours among summaries, one scan at a time: float32 screens and float64 decides.
#pragma once

#include <optional>

#include "hierarchy/linkage/balls.h"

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
  // Slots [first, last).
  struct Run {
    Index first, last;
  };
  struct Search {
    Index cluster;
    double born_by;
    float norm;
    Neighbour near{kInfinity, kNone};
    double within = kInfinity;  // what a bound must be below
  };

  Neighbour scan(Index cluster, double born_by);
  void add_blocks(Run run);
  void scan_blocks(Search& search);
  void measure(Search& search, Index slot);
  void lay_out();
  void put(Index cluster, Index slot, double birth);
  void vacate(Index slot);

  Summaries& summaries_;
  Team& team_;
  const bool takes_roots_;
  Index live_, laid_out_ = 0;  // clusters
  double step_ = 0;
  std::vector<Index> slots_;  // by cluster

  std::optional<Balls> balls_;  // if there are several
  std::vector<Run> runs_;       // by ball; its last cluster fills each gap
  double credit_;               // of slots, which balls earn by sparing them
  std::optional<InnerProducts<float>> products_;
  // By slot. An empty one was born at NaN.
  std::vector<Index> clusters_;
  std::vector<std::int32_t> owners_;  // balls
  std::vector<double> births_, traits_, bounds_;

  std::vector<Run> blocks_;  // to be scanned
  std::vector<double> block_bounds_;
  std::vector<float> query_;
};

}  // namespace fastmva
