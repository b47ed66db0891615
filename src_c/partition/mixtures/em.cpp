#include "partition/mixtures/em.h"

#include "partition/mixtures/anderson.h"
#include "partition/mixtures/maximise.h"

namespace fastmva::mixtures {

namespace {

constexpr double kLeastProportion = 1e-12;
// The relative error of a log-likelihood.
constexpr double kRoundingError = 2e-15;
// In standard deviations. A leap that went farther could land on another hill than EM's own.
constexpr double kFarthestLeap = 0.1;
// Leaps lengthen for as long as they succeed.
constexpr double kShortestLeap = 1.5, kLeapGrowth = 4;
constexpr int kStepsAfterLeap = 4;
// A run that is still going after this many iterations has several slow rates, and a leap suits
// one.
constexpr Index kIterationsBeforeStrides = 30, kStepsInStride = 20;
// The share by which a run must grow while it seems to have converged.
constexpr double kProbation = 0.25;

// Carries on the path through three points, from the last. A length of 1 stays there.
void extrapolate(const Values& first, const Values& second, Values& third, double length) {
  for (std::size_t j = 0; j < third.size(); ++j) {
    const double slope = second[j] - first[j], bend = third[j] - second[j] - slope;
    third[j] = first[j] + length * (2 * slope + length * bend);
  }
}

bool has_empty_component(const Moments& moments) {
  const double least = kLeastProportion * total(moments.sizes);
  return !std::all_of(moments.sizes.begin(), moments.sizes.end(),
                      [&](double size) { return size > least; });
}

// Widening the scatters, and not the covariances, leaves the M-step to keep the model's
// constraints.
Moments with_ridge(Moments moments, Form form, double ridge) {
  for (Index g = 0; g < moments.scatters.count; ++g)
    for (Index j = 0; j < form.d; ++j)
      moments.scatters[g][form.diagonal(j)] += ridge * moments.sizes[g];
  return moments;
}

}  // namespace

Run::Run(const Problem& problem, const MixtureTrial& trial)
    : problem_(problem),
      trial_(trial),
      model_{trial.model[0], trial.model[1], trial.model[2]},
      leap_limit_(kLeapGrowth),
      reach_(kFarthestLeap) {}

void Run::advance(Index iterations, const Fitters& crew) {
  if (iterations_ == 0) {
    const Form form{problem_.rows.columns(), model_.is_diagonal()};
    state_.moments = problem_.sample.summarise(trial_.labels, trial_.k, form, crew);
    step(crew);
  }
  while (is_paused() && iterations_ < iterations) cycle(crew);
  if (!is_paused()) state_.moments = {};
  if (has_failed()) state_.mixture = {};
}

// Two plain steps, which show how EM is converging, and then a leap or a stride along their path.
void Run::cycle(const Fitters& crew) {
  crew.checkpoint(kInfinity);
  const double start = loglik();
  const Index start_iterations = iterations_;
  const Moments first = step(crew);
  if (!is_paused()) return;
  const double middle = loglik();
  const Moments second = step(crew);
  if (has_failed()) return;

  const MixtureSearch& options = problem_.options;
  if (options.tolerance > 0) {
    if (has_converged(middle - start, loglik() - middle)) status_ = MixtureStatus::kConverged;
    if (is_paused() && !options.classify && loglik() > middle)
      iterations_ < kIterationsBeforeStrides ? leap(first, second, crew)
                                             : stride(first, second, crew);
  }
  pace_ = (loglik() - start) / (iterations_ - start_iterations);
}

// Returns the moments that it started from.
Moments Run::step(const Fitters& crew) {
  Moments moments = std::move(state_.moments);
  if (has_empty_component(moments)) {
    status_ = MixtureStatus::kEmptied;
  } else if (auto next = iterate(moments, crew)) {
    state_ = std::move(*next);
  } else {
    status_ = MixtureStatus::kCollapsed;
  }
  return moments;
}

// SQUAREM (Varadhan and Roland 2008), applied to the moments: the M-step then keeps any model's
// constraints. A leap that would lower the likelihood is not taken.
void Run::leap(const Moments& first, const Moments& second, const Fitters& crew) {
  const double length = min(leap_limit_, leap_length(first, second));
  if (!(length >= kShortestLeap)) return;
  Moments ahead = state_.moments;
  extrapolate(first.sizes, second.sizes, ahead.sizes, length);
  extrapolate(first.means.values, second.means.values, ahead.means.values, length);
  extrapolate(first.scatters.values, second.scatters.values, ahead.scatters.values, length);

  // A leap magnifies fast transients, so it may take a few plain steps to show its worth.
  for (int steps = 0; steps <= kStepsAfterLeap && is_paused(); ++steps) {
    auto next = has_empty_component(ahead) ? std::nullopt : iterate(ahead, crew);
    if (!next) break;
    if (next->likelihood.mixture >= loglik()) {
      state_ = std::move(*next);
      longest_leap_ = max(longest_leap_, length);
      if (length == leap_limit_) leap_limit_ *= kLeapGrowth;
      return;
    }
    ahead = std::move(next->moments);
  }
  leap_limit_ = max(kShortestLeap, length / kLeapGrowth);
}

// A series of Anderson's guesses, each taken unless it lowers the likelihood, and else a plain
// step.
void Run::stride(const Moments& first, const Moments& second, const Fitters& crew) {
  Anderson anderson(mixture(), problem_.spread.weight());
  anderson.add_step(first, second), anderson.add_step(second, state_.moments);
  for (int steps = 0; steps < kStepsInStride && is_paused(); ++steps) {
    crew.checkpoint(kInfinity);
    const double before = loglik();
    Anderson::Guess guess = anderson.guess(reach_, crew);
    if (guess.distance == 0) return;
    auto next = has_empty_component(guess.moments) ? std::nullopt : iterate(guess.moments, crew);
    if (next && next->likelihood.mixture >= before) {
      state_ = std::move(*next);
      longest_leap_ = max(longest_leap_, guess.steps);
      if (guess.distance == reach_) reach_ = min(2 * reach_, kFarthestLeap);
    } else {
      reach_ = guess.distance / kLeapGrowth;
      if (is_paused()) guess.moments = step(crew);
    }
    if (!is_paused() || is_rounding(loglik() - before)) return;
    anderson.add_step(guess.moments, state_.moments);
  }
}

bool Run::is_rounding(double gain) const {
  return gain <= kRoundingError * (std::abs(loglik()) + problem_.spread.weight());
}

// The ratio of the path's slope to its bend, in the components' own standard deviations.
double Run::leap_length(const Moments& first, const Moments& second) const {
  const Moments& third = state_.moments;
  double slopes = 0, bends = 0;
  const auto add = [&](double a, double b, double c, double weight) {
    slopes += weight * (b - a) * (b - a);
    bends += weight * (c - b - (b - a)) * (c - b - (b - a));
  };
  for (Index g = 0; g < trial_.k; ++g) {
    add(first.sizes[g], second.sizes[g], third.sizes[g], 1 / second.sizes[g]);
    for (Index j = 0; j < third.means.width; ++j) {
      const double variance = mixture().covariances[g][mixture().form.diagonal(j)];
      add(first.means[g][j], second.means[g][j], third.means[g][j], second.sizes[g] / variance);
    }
  }
  const double step = std::sqrt(slopes / problem_.spread.weight());
  return min(std::sqrt(slopes / bends), kFarthestLeap / (2 * step));
}

// Aitken's estimate of the gain still to come (Boehning et al. 1994) must be small. Just after a
// leap, fast transients hide the slow rate, which the longest leap recalls. And because a saddle
// looks like a peak at first, the estimate must then stand for a further share of the run.
bool Run::has_converged(double earlier_gain, double gain) {
  const double weight = problem_.spread.weight();
  // Under a ridge, the likelihood may also settle from above.
  if (problem_.options.ridge > 0 && min(earlier_gain, gain) < 0)
    return std::abs(earlier_gain) + std::abs(gain) <= problem_.options.tolerance * weight;
  if (is_rounding(gain)) return true;
  if (problem_.options.classify) return false;
  const double horizon = gain < earlier_gain ? earlier_gain / (earlier_gain - gain) : kInfinity;
  const double limit = loglik() + gain * max(horizon, longest_leap_);
  if (limit - settled_loglik_ <= problem_.options.tolerance * weight)
    return iterations_ >= (1 + kProbation) * settled_at_;
  settled_at_ = iterations_, settled_loglik_ = loglik();
  return false;
}

// Gives nothing if a component collapses.
std::optional<Run::State> Run::iterate(const Moments& moments, const Fitters& crew) {
  const auto& [options, rows, sample, spread] = problem_;
  const bool is_propped = options.ridge > 0;
  const Form form{rows.columns(), model_.is_diagonal()};
  Mixture mixture =
      is_propped ? maximise(model_, with_ridge(moments, form, options.ridge), state_.mixture, crew)
                 : maximise(model_, moments, state_.mixture, crew);
  const Values shares = mixture.proportions;
  if (options.classify) mixture.proportions.assign(trial_.k, 1.0 / trial_.k);
  const Densities densities(mixture, crew);
  if (is_propped ? !densities.exist() : spread.has_collapsed(model_, densities, shares))
    return std::nullopt;

  if (++iterations_ == options.max_iterations) status_ = MixtureStatus::kOutOfIterations;
  Expectation expected = model_.is_pooled() && !spread.dwarfs(densities)
                             ? rows.expect_pooled(densities, spread.whole(), options.classify, crew)
                             : rows.expect(densities, options.classify, crew);
  return State{std::move(mixture), expected.likelihood, std::move(expected.moments)};
}

}  // namespace fastmva::mixtures
