#include "partition/mixtures/densities.h"

#include "partition/mixtures/symmetric.h"

namespace fastmva::mixtures {

namespace {

constexpr double kLogTwoPi = 1.83787706640934548356;
constexpr int kTileColumns = 4;
// Smaller memberships change no sum. As zeros they can be skipped, and make no subnormal numbers.
constexpr double kLeastLogOdds = -100;
// Stands for squared distances that overflow.
constexpr double kFarthest = 1e300;

// The squared Mahalanobis distances from one component of the rows in a tile of panels.
struct Distances {
  const Chunk& chunk;
  const Index panel;
  const double *const mean, *const whitener;
  Vec squares[kTilePanels] = {};

  FASTMVA_INLINE void add_diagonal() {
    for (Index j = 0; j < chunk.d; ++j) {
      FASTMVA_UNROLL
      for (int p = 0; p < kTilePanels; ++p) {
        const Vec white = (chunk.column(panel + p, j) - mean[j]) * whitener[j];
        squares[p] = multiply_add(white, white, squares[p]);
      }
    }
  }

  FASTMVA_INLINE void add_triangle() {
    static_assert(kTileColumns == 4);
    const Index odd = chunk.d % kTileColumns;
    if (odd == 1) add_coordinates<1>(0);
    if (odd == 2) add_coordinates<2>(0);
    if (odd == 3) add_coordinates<3>(0);
    for (Index top = odd; top < chunk.d; top += kTileColumns) add_coordinates<kTileColumns>(top);
  }

  // Adds the squares of `Count` whitened coordinates, from `top` on.
  template <int Count>
  FASTMVA_INLINE void add_coordinates(Index top) {
    Vec white[Count][kTilePanels] = {};
    for (Index j = 0; j < top; ++j) add_column(white, top, 0, j);
    FASTMVA_UNROLL
    for (int i = 0; i < Count; ++i) {
      add_column(white, top, i, top + i);
      FASTMVA_UNROLL
      for (int p = 0; p < kTilePanels; ++p)
        squares[p] = multiply_add(white[i][p], white[i][p], squares[p]);
    }
  }

  template <int Count>
  FASTMVA_INLINE void add_column(Vec (&white)[Count][kTilePanels], Index top, int from, Index j) {
    Vec centred[kTilePanels];
    FASTMVA_UNROLL
    for (int p = 0; p < kTilePanels; ++p) centred[p] = chunk.column(panel + p, j) - mean[j];
    FASTMVA_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (i < from) continue;
      const Vec entry = splat(whitener[(top + i) * chunk.d + j]);
      FASTMVA_UNROLL
      for (int p = 0; p < kTilePanels; ++p)
        white[i][p] = multiply_add(entry, centred[p], white[i][p]);
    }
  }
};

template <bool IsDiagonal>
void score_component(const Chunk chunk, const double* mean, const double* whitener, double log_peak,
                     double* scores) {
  const Vec peak = splat(log_peak / kLn2);
  for (Index panel = 0; panel < chunk.panels(); panel += kTilePanels) {
    Distances distances{chunk, panel, mean, whitener};
    IsDiagonal ? distances.add_diagonal() : distances.add_triangle();
    FASTMVA_UNROLL
    for (int p = 0; p < kTilePanels; ++p) {
      const Vec square = min(distances.squares[p], splat(kFarthest));
      store(scores + (panel + p) * kLanes, multiply_add(square, splat(-0.5 / kLn2), peak));
    }
  }
}

}  // namespace

Densities::Densities(const Mixture& mixture, const Fitters& crew)
    : mixture_(mixture), whiteners_(mixture.k(), mixture.form.width()), log_peaks_(mixture.k()) {
  const Form form = mixture.form;
  const Stack& covariances = mixture.covariances;
  double log_determinant = 0;
  for (Index g = 0; g < mixture.k() && exist_; ++g) {
    if (g > 0 && std::equal(covariances[g - 1], covariances[g], covariances[g])) {
      std::copy_n(whiteners_[g - 1], form.width(), whiteners_[g]);
    } else {
      log_determinant = factor_inverse(form, covariances[g], whiteners_[g], crew);
    }
    log_peaks_[g] = std::log(mixture.proportions[g]) - (form.d * kLogTwoPi + log_determinant) / 2;
    exist_ = std::isfinite(log_peaks_[g]);
  }
}

Stack Densities::conditional_variances() const {
  const Form form = mixture_.form;
  Stack variances(mixture_.k(), form.d);
  for (Index g = 0; g < mixture_.k(); ++g) {
    for (Index i = 0; i < (form.is_diagonal ? 1 : form.d); ++i) {
      const double* const row = whiteners_[g] + i * form.d;
      for (Index j = 0; j < form.d; ++j) variances[g][j] += row[j] * row[j];
    }
  }
  for (double& value : variances.values) value = 1 / value;
  return variances;
}

void Densities::score(const Chunk& chunk, Scores scores, const Fitters& crew) const {
  const auto kernel = mixture_.form.is_diagonal ? score_component<true> : score_component<false>;
  for (Index g = 0; g < mixture_.k(); ++g) {
    crew.checkpoint(double(whiteners_.values.size()) * kChunkPanels);
    kernel(chunk, mixture_.means[g], whiteners_[g], log_peaks_[g], scores.of(g));
  }
}

Discriminants::Discriminants(const Densities& densities, const Values& precision) {
  const Stack& means = densities.mixture().means;
  const Index d = means.width;
  slopes_ = Stack(means.count, d);
  for (Index g = 0; g < means.count; ++g) {
    for (Index j = 0; j < d; ++j)
      add_multiple(slopes_[g], means[g][j] / kLn2, &precision[j * d], d);
    intercepts_.push_back(densities.log_peak(g) / kLn2 - dot(slopes_[g], means[g], d) / 2);
  }
}

void Discriminants::score(const Chunk& chunk, Scores scores) const {
  for (Index panel = 0; panel < chunk.panels(); panel += kTilePanels) {
    for (Index g = 0; g < slopes_.count; ++g) {
      Vec sums[kTilePanels] = {};
      for (Index j = 0; j < chunk.d; ++j) {
        FASTMVA_UNROLL
        for (int p = 0; p < kTilePanels; ++p)
          sums[p] = multiply_add(chunk.column(panel + p, j), splat(slopes_[g][j]), sums[p]);
      }
      FASTMVA_UNROLL
      for (int p = 0; p < kTilePanels; ++p)
        store(scores.of(g, panel + p), sums[p] + intercepts_[g]);
    }
  }
}

Likelihood to_memberships(const Chunk& chunk, Scores scores, Index k, bool classify) {
  Vec highests{}, excesses{}, sums[kChunkPanels];
  const Index panels = chunk.panels();
  for (Index panel = 0; panel < panels; ++panel) {
    const Vec highest = highest_score(scores, k, panel), weight = chunk.weight(panel);
    highests = multiply_add(weight, highest, highests);
    if (classify) {
      const Vec label = likeliest(scores, k, panel, highest);
      for (Index g = 0; g < k; ++g)
        store(scores.of(g, panel), select(label == double(g), weight, Vec{}));
    } else {
      sums[panel] = to_odds(scores, k, panel, highest, kLeastLogOdds);
    }
  }
  // A loop of its own lets the slow divisions of several panels overlap.
  for (Index panel = 0; panel < panels && !classify; ++panel) {
    const Vec weight = chunk.weight(panel), scale = weight / sums[panel];
    excesses = multiply_add(weight, log2(sums[panel]), excesses);
    for (Index g = 0; g < k; ++g) store(scores.of(g, panel), load(scores.of(g, panel)) * scale);
  }
  return {kLn2 * sum_of(highests + excesses), kLn2 * sum_of(highests)};
}

}  // namespace fastmva::mixtures
