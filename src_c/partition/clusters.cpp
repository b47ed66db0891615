#include "partition/clusters.h"

#include <optional>

namespace fastmva::partitioning {

namespace {

template <class V>
FASTMVA_INLINE void add_exactly(V term, V& sum, V& error) {
  const V total = sum + term, taken = total - sum;
  error += (sum - (total - taken)) + (term - taken);
  sum = total;
}

}  // namespace

Clusters::Clusters(const Points& points, Index k, PointArray centres)
    : points_(points),
      centres_(std::move(centres)),
      sums_(k, points.columns()),
      errors_(k, points.columns()),
      tallies_(k) {}

void Clusters::add(Label j, int sign, Index row, const double* point) {
  const double weight = sign * points_.weight(row);
  double *sums = sums_[j], *errors = errors_[j];
  for (Index c = 0, width = sums_.width(); c < width; c += kLanes) {
    Vec sum = load(sums + c), error = load(errors + c);
    add_exactly(load(point + c) * weight, sum, error);
    store(sums + c, sum), store(errors + c, error);
  }
  Tally& tally = tallies_[j];
  add_exactly(weight, tally.weight, tally.weight_error);
  tally.size += sign, tally.has_changed = true;
}

void Clusters::add(const std::vector<Move>& list, Label first, Label last, double* point) {
  constexpr Index kRowsAhead = 8;
  for (Index m = 0, length = list.size(); m < length; ++m) {
    points_.prefetch_row(list[min(m + kRowsAhead, length - 1)].row);
    const auto [row, from, to] = list[m];
    const bool leaves = from >= first && from < last, joins = to >= first && to < last;
    if (leaves || joins) points_.read(row, point);
    if (leaves) add(from, -1, row, point);
    if (joins) add(to, 1, row, point);
  }
}

void Clusters::absorb(const Clusters& changes) {
  for (Label j = 0; j < count(); ++j) {
    const Tally& change = changes.tallies_[j];
    if (!change.has_changed) continue;
    for (Index c = 0; c < sums_.width(); c += kLanes) {
      Vec sum = load(sums_[j] + c), error = load(errors_[j] + c) + load(changes.errors_[j] + c);
      add_exactly(load(changes.sums_[j] + c), sum, error);
      store(sums_[j] + c, sum), store(errors_[j] + c, error);
    }
    Tally& tally = tallies_[j];
    add_exactly(change.weight, tally.weight, tally.weight_error += change.weight_error);
    tally.size += change.size, tally.has_changed = true;
  }
}

void Clusters::recentre(Label j) {
  if (size(j) == 0) {
    tallies_[j] = {};
    std::fill_n(sums_[j], sums_.width(), 0.0), std::fill_n(errors_[j], sums_.width(), 0.0);
  }
  const double total = weight(j);
  if (!std::exchange(tallies_[j].has_changed, false) || !(total > 0)) return;
  for (Index c = 0; c < sums_.width(); c += kLanes)
    store(centres_[j] + c, (load(sums_[j] + c) + load(errors_[j] + c)) / total);
}

void Clusters::apply(const Move& move, const double* point) {
  add(move.from, -1, move.row, point), add(move.to, 1, move.row, point);
  recentre(move.from), recentre(move.to);
}

// Threads share out many moves in parts that do not depend on their number. With fewer moves they
// share out the clusters, each of which sees its rows in order.
void Clusters::apply(const Moves& moves, Crew crew) {
  constexpr Index kNarrow = 16, kMostParts = 16, kLeastPart = 1024, kMovesPerCluster = 32;
  const Index total = count_moves(moves);
  const double cycles = total * (20.0 + points_.columns());
  const Index parts = min(kMostParts, total / max(kLeastPart, kMovesPerCluster * count()));
  if (parts > 1) return apply_by_parts(moves, parts, cycles, crew);
  // With few columns, passing over the others' moves costs as much as making them.
  const Index shares = points_.columns() < kNarrow || cycles < 1e5 ? 1 : crew.size();
  crew.run(shares, cycles, [&](Index share, int) {
    const Label first = Label(count() * share / shares),
                last = Label(count() * (share + 1) / shares);
    const PointArray point(1, points_.columns());
    for (const std::vector<Move>& list : moves) {
      if (list.size() > 32) crew.checkpoint();
      add(list, first, last, point[0]);
    }
    for (Label j = first; j < last; ++j) recentre(j);
  });
}

void Clusters::apply_by_parts(const Moves& moves, Index parts, double cycles, Crew crew) {
  const Index lists = moves.size();
  std::vector<std::optional<Clusters>> changes(parts);
  crew.run(parts, cycles, [&](Index part, int) {
    Clusters& own = changes[part].emplace(points_, count(), PointArray(1, points_.columns()));
    const PointArray point(1, points_.columns());
    for (Index at = lists * part / parts; at < lists * (part + 1) / parts; ++at) {
      if (moves[at].size() > 32) crew.checkpoint();
      own.add(moves[at], 0, Label(count()), point[0]);
    }
  });
  for (const auto& part : changes) absorb(*part);
  for (Label j = 0; j < count(); ++j) recentre(j);
}

}  // namespace fastmva::partitioning
