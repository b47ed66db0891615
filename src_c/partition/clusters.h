// The clusters' centres, kept up to date from the rows that move.
//
// Sums carry their rounding errors along (Knuth's two-sum), so a row that has left leaves no trace,
// and a centre is its rows' mean to the last digit however many have passed through.
#pragma once

#include "base/crew.h"
#include "partition/points.h"

namespace fastmva::partitioning {

constexpr Label kNoCluster = -1;

struct Move {
  Index row;
  Label from, to;
};
// One list for each block of rows.
using Moves = std::vector<std::vector<Move>>;

class Clusters {
 public:
  // They have these centres, and no rows yet.
  Clusters(const Points& points, Index k, PointArray centres);

  Index count() const { return tallies_.size(); }
  const PointArray& centres() const { return centres_; }
  Index size(Label j) const { return tallies_[j].size; }
  double weight(Label j) const { return tallies_[j].weight + tallies_[j].weight_error; }

  void apply(const Moves& moves, Crew crew);
  void apply(const Move& move, const double* point);

 private:
  struct alignas(64) Tally {
    double weight = 0, weight_error = 0;
    Index size = 0;
    bool has_changed = false;
  };

  // `sign` is 1 for a row that joins, and -1 for one that leaves.
  void add(Label j, int sign, Index row, const double* point);
  void absorb(const Clusters& changes);
  void recentre(Label j);
  void apply_by_parts(const Moves& moves, Index parts, double cycles, Crew crew);
  // Makes the moves in a list, as far as they concern the clusters from `first` up to `last`.
  void add(const std::vector<Move>& list, Label first, Label last, double* point);

  const Points& points_;
  PointArray centres_, sums_, errors_;
  std::vector<Tally> tallies_;
};

inline Index count_moves(const Moves& moves) {
  Index count = 0;
  for (const auto& list : moves) count += list.size();
  return count;
}

}  // namespace fastmva::partitioning
