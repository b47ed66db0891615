// The E-step: each component's density at each row, and the memberships that follow.
#pragma once

#include "base/elementary.h"
#include "partition/mixtures/chunk.h"
#include "partition/mixtures/fitters.h"
#include "partition/mixtures/mixture.h"

namespace fastmva::mixtures {

// A score is the log, to base 2, of a component's proportion times its density.
class Densities {
 public:
  Densities(const Mixture& mixture, const Fitters& crew);

  // Whether every covariance is positive definite. If not, nothing else may be called.
  bool exist() const { return exist_; }
  const Mixture& mixture() const { return mixture_; }
  const double* whitener(Index g) const { return whiteners_[g]; }
  double log_peak(Index g) const { return log_peaks_[g]; }

  // The variance of each column, given the others, in each component.
  Stack conditional_variances() const;

  void score(const Chunk& chunk, Scores scores, const Fitters& crew) const;

 private:
  const Mixture& mixture_;
  Stack whiteners_;
  Values log_peaks_;
  bool exist_ = true;
};

// Under a common covariance with inverse P, scores are linear in the row x, once they leave out
// the term -x'Px / 2 that they share.
class Discriminants {
 public:
  Discriminants(const Densities& densities, const Values& precision);

  void score(const Chunk& chunk, Scores scores) const;

 private:
  Stack slopes_;
  Values intercepts_;
};

FASTMVA_INLINE Vec highest_score(Scores scores, Index k, Index panel) {
  Vec highest = load(scores.of(0, panel));
  for (Index g = 1; g < k; ++g) highest = max(highest, load(scores.of(g, panel)));
  return highest;
}

// The first component that has the highest score.
FASTMVA_INLINE Vec likeliest(Scores scores, Index k, Index panel, Vec highest) {
  Vec label{};
  for (Index g = k - 1; g >= 0; --g)
    label = select(load(scores.of(g, panel)) == highest, splat(double(g)), label);
  return label;
}

// Replaces scores by odds against the likeliest component, and returns their sum. Log odds under
// `least` give 0.
FASTMVA_INLINE Vec to_odds(Scores scores, Index k, Index panel, Vec highest, double least) {
  Vec sum{};
  for (Index g = 0; g < k; ++g) {
    const Vec log_odds = load(scores.of(g, panel)) - highest;
    const Vec odds = select(log_odds < least, Vec{}, exp2(max(log_odds, splat(least))));
    store(scores.of(g, panel), odds);
    sum += odds;
  }
  return sum;
}

// Sums over the rows of log sum_g p_g f_g(x), and of log max_g p_g f_g(x).
struct Likelihood {
  double mixture = 0, classification = 0;

  void operator+=(Likelihood more) {
    mixture += more.mixture, classification += more.classification;
  }
};

// Replaces scores by memberships times the rows' weights. To `classify` is to give each row wholly
// to its likeliest component, and to count the classification likelihood as both.
Likelihood to_memberships(const Chunk& chunk, Scores scores, Index k, bool classify);

}  // namespace fastmva::mixtures
