#include "partition/descent.h"

namespace fastmva::partitioning {

namespace {

// Hartigan's transfers take over once a step of Lloyd's moves under one row in this many.
constexpr Index kRowsPerLateMove = 500;
// An iteration of Hartigan's is a round of passes, as in R, for most of them move a few rows only.
constexpr int kPassesPerRound = 10;
// A transfer must gain more than rounding could, or two might undo each other for ever.
constexpr double kLeastGain = 1e-12;
// A squared distance below this share of the largest may be the rounding of a mean.
constexpr double kNegligible = 1e-12;

}  // namespace

Descent::Descent(const Points& points, Index k, PointArray centres, const Index* labels, Crew crew)
    : points_(points),
      crew_(crew),
      clusters_(points, k, std::move(centres)),
      labels_(points.size(), kNoCluster),
      point_(1, points.columns()) {
  if (labels) {
    Moves moves(points.blocks());
    for (Index i = 0; i < points.size(); ++i)
      moves[i / points.block_size()].push_back({i, kNoCluster, labels_[i] = Label(labels[i])});
    clusters_.apply(moves, crew);
    fill_empty_clusters();
  }
  bounds_.emplace(points, clusters_, crew);
  if (!labels) move_all_to_nearest(), iterations_ = 1;
}

// Lloyd 1982, "Least squares quantization in PCM".
bool Descent::lloyd(Index max_iter) {
  while (iterations_ < max_iter)
    if (++iterations_, move_all_to_nearest() == 0) return true;
  return false;
}

// MacQueen 1967, "Some methods for classification and analysis of multivariate observations".
// As in R, the first assignment is not counted.
bool Descent::macqueen(Index max_iter) {
  for (Index step = 0; step < max_iter && has_refilled_; ++step) move_all_to_nearest();
  for (iterations_ = 0; iterations_ < max_iter;)
    if (++iterations_, move_each_to_nearest() == 0) return true;
  return false;
}

// Hartigan 1975, "Clustering Algorithms", chapter 4. Lloyd's cheaper steps lead up to it,
// uncounted.
bool Descent::hartigan(Index max_iter) {
  for (Index step = 0; step < max_iter; ++step)
    if (move_all_to_nearest() <= points_.size() / kRowsPerLateMove && !has_refilled_) break;
  for (iterations_ = 0; iterations_ < max_iter;) {
    ++iterations_;
    for (int pass = 0; pass < kPassesPerRound; ++pass)
      if (transfer_each() == 0) return true;
  }
  return false;
}

Index Descent::move_all_to_nearest() {
  const Moves& moves = bounds_->assign(labels_.data());
  clusters_.apply(moves, crew_);
  fill_empty_clusters();
  return count_moves(moves);
}

Index Descent::move_each_to_nearest() {
  bounds_->renew(labels_.data());
  Index moved = 0;
  double reach = 0;
  for (Index i = 0, measured = 0; i < points_.size(); ++i) {
    const Label own = labels_[i];
    const Groups rivals = bounds_->rivals(i, own, reach);
    if (!rivals || clusters_.size(own) == 1) continue;
    if (++measured % 32 == 0) crew_.checkpoint();
    points_.read(i, point_[0]);
    const Label nearest = bounds_->nearest(point_[0], rivals);
    if (nearest == own) continue;
    move(i, nearest), ++moved;
    bounds_->forget(i);
    reach = std::max({reach, bounds_->drift(own), bounds_->drift(nearest)});
  }
  return moved;
}

// A row that earlier transfers put in doubt waits for the next pass; the last pass makes none.
Index Descent::transfer_each() {
  Index moved = 0, measured = 0;
  for (const std::vector<Doubt>& doubts : bounds_->find_doubts(labels_.data())) {
    for (const Doubt& doubt : doubts) points_.prefetch_row(doubt.row);
    for (const Doubt& doubt : doubts) {
      if (++measured % 32 == 0) crew_.checkpoint();
      points_.read(doubt.row, point_[0]);
      const Label best = best_transfer(doubt);
      if (best != labels_[doubt.row]) move(doubt.row, best), ++moved;
      bounds_->anchor(doubt.row, best, point_[0]);
    }
  }
  return moved;
}

// A row of weight w adds w W / (W + w) d^2 to the sum of squares of a cluster of weight W that it
// joins, and takes w W / (W - w) d^2 from one that it leaves.
Label Descent::best_transfer(const Doubt& doubt) const {
  const Label own = labels_[doubt.row];
  const double weight = points_.weight(doubt.row);
  if (clusters_.size(own) == 1 || !(clusters_.weight(own) > weight)) return own;
  const auto cost = [&](Label j, double change) {
    const double factor = clusters_.weight(j) / (clusters_.weight(j) + change);
    return factor * squared_distance(point_[0], clusters_.centres()[j], points_.columns());
  };
  Label best = own;
  double least = cost(own, -weight) * (1 - kLeastGain);
  bounds_->for_each_centre(doubt.rivals, [&](Label j) {
    if (j == own) return;
    if (const double joining = cost(j, weight); joining < least) least = joining, best = j;
  });
  return best;
}

// The rows, each after its squared distance from the centre that it was assigned to. Those that lie
// on their cluster's mean are left out, unless all do: each would only make a twin of it.
std::vector<std::pair<double, Index>> Descent::misfits() const {
  const PointArray& assigned = bounds_ ? bounds_->centres_at_last_pass() : clusters_.centres();
  std::vector<std::pair<double, Index>> rows;
  std::vector<double> from_mean;
  for (Index i = 0; i < points_.size(); ++i) {
    if (i % 1024 == 0) crew_.checkpoint();
    points_.read(i, point_[0]);
    const Label j = labels_[i];
    if (clusters_.size(j) == 1) continue;
    rows.emplace_back(squared_distance(point_[0], assigned[j], points_.columns()), i);
    from_mean.push_back(squared_distance(point_[0], clusters_.centres()[j], points_.columns()));
  }
  const double least = kNegligible * *std::max_element(from_mean.begin(), from_mean.end());
  std::size_t kept = 0;
  for (std::size_t r = 0; r < rows.size(); ++r)
    if (from_mean[r] >= least) rows[kept++] = rows[r];
  rows.resize(kept);
  return rows;
}

// As in scikit-learn, each empty cluster takes one of the rows that are farthest from their
// centres.
void Descent::fill_empty_clusters() {
  std::vector<Label> empty;
  for (Index j = clusters_.count(); j-- > 0;)
    if (clusters_.size(Label(j)) == 0) empty.push_back(Label(j));
  has_refilled_ = !empty.empty();
  while (!empty.empty()) {
    std::vector<std::pair<double, Index>> rows = misfits();
    std::make_heap(rows.begin(), rows.end());
    for (double taken = -1; !empty.empty() && !rows.empty(); rows.pop_back()) {
      if (rows.size() % 1024 == 0) crew_.checkpoint();
      std::pop_heap(rows.begin(), rows.end());
      const auto [distance, row] = rows.back();
      // A row as far as the last one taken may be its copy.
      if (distance == taken || clusters_.size(labels_[row]) == 1) continue;
      points_.read(row, point_[0]);
      move(row, empty.back());
      if (bounds_) bounds_->forget(row);
      empty.pop_back(), taken = distance;
    }
  }
}

void Descent::move(Index row, Label to) {
  clusters_.apply({row, std::exchange(labels_[row], to), to}, point_[0]);
}

}  // namespace fastmva::partitioning
