// One run of EM (Dempster, Laird and Rubin 1977) or CEM (Celeux and Govaert 1992).
#pragma once

#include <optional>

#include "partition/mixtures/spread.h"

namespace fastmva::mixtures {

// What all the runs of a search share.
struct Problem {
  const MixtureSearch& options;
  const Rows &rows, &sample;
  const Spread& spread;
};

// An iteration is an M-step and the pass over the rows that follows it.
class Run {
 public:
  Run(const Problem& problem, const MixtureTrial& trial);

  // Goes on until it ends, or pauses after at least `iterations` in all. Pauses change nothing.
  void advance(Index iterations, const Fitters& crew);

  const MixtureTrial& trial() const { return trial_; }
  MixtureStatus status() const { return status_; }
  bool is_paused() const { return status_ == MixtureStatus::kPaused; }
  bool has_failed() const { return status_ > MixtureStatus::kPaused; }
  Index iterations() const { return iterations_; }
  const Mixture& mixture() const { return state_.mixture; }
  Likelihood likelihood() const { return state_.likelihood; }
  double loglik() const { return likelihood().mixture; }
  // The recent gain in log-likelihood per iteration.
  double pace() const { return pace_; }

 private:
  // Parameters, and what the E-step makes of them.
  struct State {
    Mixture mixture;
    Likelihood likelihood;
    Moments moments;
  };

  void cycle(const Fitters& crew);
  Moments step(const Fitters& crew);
  void leap(const Moments& first, const Moments& second, const Fitters& crew);
  void stride(const Moments& first, const Moments& second, const Fitters& crew);
  double leap_length(const Moments& first, const Moments& second) const;
  bool is_rounding(double gain) const;
  bool has_converged(double earlier_gain, double gain);
  std::optional<State> iterate(const Moments& moments, const Fitters& crew);

  const Problem& problem_;
  const MixtureTrial& trial_;
  const Model model_;

  State state_{};
  MixtureStatus status_ = MixtureStatus::kPaused;
  Index iterations_ = 0;
  double pace_ = 0;

  double leap_limit_, longest_leap_ = 1, reach_;
  // Since this iteration, the limit has seemed within the tolerance of this log-likelihood.
  Index settled_at_ = 0;
  double settled_loglik_ = -kInfinity;
};

}  // namespace fastmva::mixtures
