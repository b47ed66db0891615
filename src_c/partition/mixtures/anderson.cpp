#include "partition/mixtures/anderson.h"

#include <cmath>

#include "partition/mixtures/symmetric.h"

namespace fastmva::mixtures {

namespace {

constexpr std::size_t kStepsKept = 7;
// Successive steps are nearly parallel, so the least squares are damped.
constexpr double kDamping = 1e-6;

double dot(const Values& a, const Values& b) { return mixtures::dot(a.data(), b.data(), a.size()); }

// to += factor * (a - b)
void add_difference(Values& to, double factor, const Values& a, const Values& b) {
  for (std::size_t j = 0; j < to.size(); ++j) to[j] += factor * (a[j] - b[j]);
}

void add_difference(Moments& to, double factor, const Moments& a, const Moments& b) {
  add_difference(to.sizes, factor, a.sizes, b.sizes);
  add_difference(to.means.values, factor, a.means.values, b.means.values);
  add_difference(to.scatters.values, factor, a.scatters.values, b.scatters.values);
}

}  // namespace

// The roots of the information in one row about each size, mean and sum of squares.
Anderson::Anderson(const Mixture& mixture, double weight) : form_(mixture.form) {
  for (Index g = 0; g < mixture.k(); ++g) {
    const double root = std::sqrt(mixture.proportions[g]);
    units_.push_back(1 / (root * weight));
    for (Index j = 0; j < form_.d; ++j) {
      const double variance = mixture.covariances[g][form_.diagonal(j)];
      units_.push_back(root / std::sqrt(variance));
      units_.push_back(std::sqrt(0.5) / (root * weight * variance));
    }
  }
}

Values Anderson::offset(const Moments& from, const Moments& to) const {
  Values offset = units_;
  double* next = offset.data();
  for (Index g = 0; g < to.means.count; ++g) {
    *next++ *= to.sizes[g] - from.sizes[g];
    for (Index j = 0; j < form_.d; ++j) {
      *next++ *= to.means[g][j] - from.means[g][j];
      *next++ *= to.scatters[g][form_.diagonal(j)] - from.scatters[g][form_.diagonal(j)];
    }
  }
  return offset;
}

void Anderson::add_step(const Moments& from, const Moments& to) {
  if (steps_.size() == kStepsKept) steps_.pop_front();
  steps_.push_back({offset(from, to), to});
}

// How much of each change between successive steps best cancels the last step.
Values Anderson::mixing(const Fitters& crew) const {
  const Index count = steps_.size() - 1;
  std::vector<Values> changes(count, Values(units_.size()));
  Values products(count * count), whitener(count * count), targets(count), shares(count);
  for (Index a = 0; a < count; ++a) {
    add_difference(changes[a], 1, steps_[a].offset, steps_[a + 1].offset);
    targets[a] = -dot(changes[a], steps_.back().offset);
    for (Index b = 0; b <= a; ++b)
      products[a * count + b] = products[b * count + a] = dot(changes[a], changes[b]);
    products[a * count + a] *= 1 + kDamping;
  }
  const Form square{count, false};
  if (std::isnan(factor_inverse(square, products.data(), whitener.data(), crew))) return shares;
  const Values inverse = inverse_from(square, whitener.data(), crew);
  for (Index a = 0; a < count; ++a)
    add_multiple(shares.data(), targets[a], &inverse[a * count], count);
  return shares;
}

Anderson::Guess Anderson::guess(double reach, const Fitters& crew) const {
  const Step& last = steps_.back();
  const Values shares = mixing(crew);
  Moments ahead = last.end;
  for (std::size_t a = 0; a < shares.size(); ++a)
    add_difference(ahead, shares[a], steps_[a].end, steps_[a + 1].end);
  const Values jump = offset(last.end, ahead);
  const double length = std::sqrt(dot(jump, jump)), distance = std::min(length, reach);
  Guess guess{last.end, 0, 0};
  if (!(length > 0 && std::isfinite(length))) return guess;
  // A guess against the last step is of the saddle that EM is leaving, so go the other way.
  add_difference(guess.moments, std::copysign(distance / length, dot(jump, last.offset)), ahead,
                 last.end);
  guess.distance = distance, guess.steps = distance / std::sqrt(dot(last.offset, last.offset));
  return guess;
}

}  // namespace fastmva::mixtures
