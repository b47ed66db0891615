// The monotone regression of a map's distances on the dissimilarities (Kruskal 1964b).
//
// With primary ties, Kruskal sorts each tie by distance. But the outcome is only that a tie's
// distances are clipped to a range: those below it pool into one block, and those above into
// another. So a long tie is never sorted. Its two tails are taken from a guess at the range, the
// regression gives a better one, and that is repeated until it stands still. This is Newton's
// method on a piecewise quadratic, and from the last map's ranges it takes a few rounds.
#pragma once

#include "base/crew.h"
#include "ordination/scaling/pava.h"
#include "ordination/scaling/ranking.h"

namespace fastmva::scaling {

class Disparities {
 public:
  using Run = Ranking::Run;

  Disparities(const Ranking& ranking, Regression regression, const Crew& crew);

  void forget_ranges();

  // Where the run's distances are to be written before `take`, which may reorder them.
  double* room_for(const Run& run, int member);
  void take(Index run, int member);
  // After every run is taken. Returns the squared stress, to within about 1e-15.
  double fit();

  // After `fit`: the disparities of a run, given its distances.
  void write(const Run& run, const double* distances, double* disparities) const;

 private:
  struct Tail {
    double sum, weight;
  };
  // Of one run. All but the squares are for long ties only.
  struct Summary {
    double squares, pooled_squares;
    double least, most;
    Tail low, high;
  };
  // Of one long tie.
  struct Range {
    double least, most;  // of its distances
    double lower, upper;
    bool is_stale;
  };
  struct Workspace {
    double distances[Ranking::kLongestRun], weights[Ranking::kLongestRun];
    double levels[Ranking::kLongestRun], block_weights[Ranking::kLongestRun];
    Index ends[Ranking::kLongestRun];
  };

  void pool_run(const Run& run, Workspace& workspace);
  void open_ranges();
  void find_tails();
  void pool_tails(const Ranking::LongTie& tie);
  bool move_ranges(double share);

  const Ranking& ranking_;
  const bool is_primary_;
  const Crew crew_;
  Buffer<double> tied_distances_;  // only those in long ties are written
  Buffer<Workspace> workspaces_;
  std::vector<Summary> summaries_;
  std::vector<Range> ranges_;  // by part
  std::vector<Part> parts_;
  bool has_ranges_ = false;
};

}  // namespace fastmva::scaling
