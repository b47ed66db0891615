#include "partition/clusters.h"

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
  if (tally.size > 0) return;
  tally = {};
  std::fill_n(sums, sums_.width(), 0.0), std::fill_n(errors, sums_.width(), 0.0);
}

void Clusters::recentre(Label j) {
  const double total = weight(j);
  if (!std::exchange(tallies_[j].has_changed, false) || !(total > 0)) return;
  for (Index c = 0; c < sums_.width(); c += kLanes)
    store(centres_[j] + c, (load(sums_[j] + c) + load(errors_[j] + c)) / total);
}

void Clusters::apply(const Move& move, const double* point) {
  add(move.from, -1, move.row, point), add(move.to, 1, move.row, point);
  recentre(move.from), recentre(move.to);
}

// Threads share out the clusters. Each cluster sees its rows in order, whatever their number.
void Clusters::apply(const Moves& moves, Crew crew) {
  constexpr Index kRowsAhead = 8, kNarrow = 16;
  const double cycles = count_moves(moves) * (20.0 + points_.columns());
  // With few columns, passing over the others' moves costs as much as making them.
  const Index shares = points_.columns() < kNarrow || cycles < 1e5 ? 1 : crew.size();
  crew.run(shares, cycles, [&](Index share, int) {
    const Label first = Label(count() * share / shares),
                last = Label(count() * (share + 1) / shares);
    const PointArray point(1, points_.columns());
    for (const std::vector<Move>& list : moves) {
      const Index length = list.size();
      if (length > 64) crew.checkpoint();
      for (Index m = 0; m < length; ++m) {
        points_.prefetch_row(list[min(m + kRowsAhead, length - 1)].row);
        const auto [row, from, to] = list[m];
        const bool leaves = from >= first && from < last, joins = to >= first && to < last;
        if (leaves || joins) points_.read(row, point[0]);
        if (leaves) add(from, -1, row, point[0]);
        if (joins) add(to, 1, row, point[0]);
      }
    }
    for (Label j = first; j < last; ++j) recentre(j);
  });
}

}  // namespace fastmva::partitioning
