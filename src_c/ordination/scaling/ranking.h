// The pairs in order of dissimilarity, sorted once and cut into runs that fit the cache.
#pragma once

#include "base/team.h"
#include "ordination/scaling/api.h"

namespace fastmva::scaling {

struct Pair {
  std::uint16_t i, j;
};

struct Ranking {
  static constexpr Index kLongestRun = 2048;
  // A tie of more pairs than this is a part of its own.
  static constexpr Index kLongestShortTie = 64;

  struct ShortTie {
    std::uint16_t first, last;  // within its run
  };
  // A run is one part of the regression, or a piece of a long tie.
  struct Run {
    Index first, size, part;
    bool in_long_tie;
    std::vector<ShortTie> ties;
  };
  struct LongTie {
    Index part, first_run, last_run;
  };

  // Leaves out the missing pairs. Tied pairs keep their order.
  Ranking(const ScalingProblem& problem, Team& team);

  const double* weights_of(const Run& run) const {
    return weights.size() ? weights.data() + run.first : nullptr;
  }

  Buffer<Pair> pairs;
  Buffer<double> weights;  // empty if all are 1
  std::vector<Run> runs;
  std::vector<LongTie> long_ties;
  Index parts = 0;
};

}  // namespace fastmva::scaling
