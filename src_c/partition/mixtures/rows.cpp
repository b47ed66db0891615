#include "partition/mixtures/rows.h"

#include <optional>

#include "partition/mixtures/symmetric.h"

namespace fastmva::mixtures {

namespace {

// Each block of rows has sums of its own, which must stay small beside the rows themselves.
constexpr Index kLeastBlockRows = 1024, kLeastBlockRowsPerColumn = 16, kMostBlocks = 128;

Products products_for(Form form) { return form.is_diagonal ? Products::kSquares : Products::kAll; }

// Adds `weight` times the products of the entries of a - b.
void add_spread(double* matrix, double weight, const double* a, const double* b, Index d) {
  for (Index i = 0; i < d; ++i)
    for (Index j = 0; j < d; ++j) matrix[i * d + j] += weight * ((a[i] - b[i]) * (a[j] - b[j]));
}

struct Part {
  Likelihood likelihood;
  Sums sums;
};

// Adds up the blocks' parts in the order of the blocks, whichever thread brings them, and when.
class Totals {
 public:
  explicit Totals(Index blocks) : parts_(blocks) {}

  void add(Index block, Part part) {
    std::lock_guard lock(mutex_);
    parts_[block].emplace(std::move(part));
    for (; parts_[0] && next_ < parts_.size() && parts_[next_]; parts_[next_++].reset()) {
      parts_[0]->likelihood += parts_[next_]->likelihood;
      parts_[0]->sums.add(parts_[next_]->sums);
    }
  }

  const Part& whole() const { return *parts_[0]; }

 private:
  std::vector<std::optional<Part>> parts_;
  std::size_t next_ = 1;
  std::mutex mutex_;
};

}  // namespace

Rows::Rows(const WeightedTable& data, const double* origin, const Fitters& crew)
    : count_(data.table.rows),
      d_(data.table.columns),
      values_(round_up(count_, kTilePanels * kLanes) * d_),
      weights_(round_up(count_, kTilePanels * kLanes)) {
  crew.run(divide_up(count_, kChunkRows), 2.0 * count_ * d_, [&](Index chunk, const Fitters&) {
    const Index first = chunk * kChunkRows;
    pack_chunk(data, first, origin, &values_[first * d_], &weights_[first]);
  });
}

Chunk Rows::chunk_at(Index first) const {
  return {&values_[first * d_], &weights_[first], first, min(kChunkRows, count_ - first), d_};
}

// `assign(chunk, scores, crew)` writes a chunk's memberships and returns its likelihood.
template <class Assign>
Expectation Rows::gather(const Stack& centres, Products products, const Fitters& crew,
                         Assign assign) const {
  const Index step = round_up(
      std::max({kLeastBlockRows, kLeastBlockRowsPerColumn * d_, count_ / kMostBlocks}), kChunkRows);
  const Index blocks = divide_up(count_, step), score_count = centres.count * Scores::kStride;
  const double cycles = pass_cycles(count_, centres.count, {d_, products != Products::kAll});
  Totals totals(blocks);
  crew.run(blocks, cycles, [&](Index block, const Fitters& one) {
    Part part{{}, Sums(centres, products)};
    const Scores scores{one.scratch(score_count + part.sums.room())};
    for (Index row = block * step; row < min(count_, (block + 1) * step); row += kChunkRows) {
      one.checkpoint(cycles);
      const Chunk chunk = chunk_at(row);
      part.likelihood += assign(chunk, scores, one);
      part.sums.add(chunk, scores, scores.values + score_count, one);
    }
    totals.add(block, std::move(part));
  });
  return {totals.whole().likelihood, totals.whole().sums.moments()};
}

Moments Rows::summarise(const Index* labels, Index k, Form form, const Fitters& crew) const {
  const auto assign = [&](const Chunk& chunk, Scores scores, const Fitters&) {
    for (Index g = 0; g < k; ++g) std::fill_n(scores.of(g), chunk.panels() * kLanes, 0.0);
    for (Index i = 0; i < chunk.rows; ++i) {
      const Index g = labels ? labels[chunk.first_row + i] : 0;
      if (g >= 0 && g < k) scores.of(g)[i] = chunk.weights[i];
    }
    return Likelihood{};
  };
  const Stack means = gather(Stack(k, d_), Products::kNone, crew, assign).moments.means;
  return gather(means, products_for(form), crew, assign).moments;
}

Expectation Rows::expect(const Densities& densities, bool classify, const Fitters& crew) const {
  const Mixture& mixture = densities.mixture();
  return gather(mixture.means, products_for(mixture.form), crew,
                [&](const Chunk& chunk, Scores scores, const Fitters& one) {
                  densities.score(chunk, scores, one);
                  return to_memberships(chunk, scores, mixture.k(), classify);
                });
}

Expectation Rows::expect_pooled(const Densities& densities, const Moments& whole, bool classify,
                                const Fitters& crew) const {
  const Mixture& mixture = densities.mixture();
  const Index k = mixture.k(), width = mixture.form.width();
  const Values precision = inverse_from(mixture.form, densities.whitener(0), crew);
  const Discriminants discriminants(densities, precision);
  Expectation found = gather(mixture.means, Products::kNone, crew,
                             [&](const Chunk& chunk, Scores scores, const Fitters&) {
                               discriminants.score(chunk, scores);
                               return to_memberships(chunk, scores, k, classify);
                             });

  Values about_origin = whole.scatters.values, within = whole.scatters.values;
  add_spread(about_origin.data(), whole.sizes[0], whole.means[0], Values(d_).data(), d_);
  const double shared_term = -dot(precision.data(), about_origin.data(), width) / 2;
  found.likelihood += {shared_term, shared_term};

  Moments& moments = found.moments;
  for (Index g = 0; g < k; ++g)
    add_spread(within.data(), -moments.sizes[g], moments.means[g], whole.means[0], d_);
  moments.scatters = Stack(k, width);
  for (Index g = 0; g < k; ++g)
    add_multiple(moments.scatters[g], moments.sizes[g] / whole.sizes[0], within.data(), width);
  return found;
}

}  // namespace fastmva::mixtures
