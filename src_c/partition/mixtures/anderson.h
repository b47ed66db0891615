// Guesses where EM is going from its last few steps (Anderson 1965; for EM, Henderson and Varadhan
// 2019): the mix of their ends for which the same mix of the steps themselves is shortest.
#pragma once

#include <deque>

#include "partition/mixtures/fitters.h"
#include "partition/mixtures/mixture.h"

namespace fastmva::mixtures {

class Anderson {
 public:
  struct Guess {
    Moments moments;
    double distance;  // from the end of the last step, in standard deviations
    double steps;     // the same, in lengths of that step
  };

  // Steps are measured in the standard deviations of this mixture's components.
  Anderson(const Mixture& mixture, double weight);

  void add_step(const Moments& from, const Moments& to);

  // No farther than `reach`; the distance is 0 if there is no guess. Two steps must have been
  // added.
  Guess guess(double reach, const Fitters& crew) const;

 private:
  struct Step {
    Values offset;
    Moments end;
  };

  Values offset(const Moments& from, const Moments& to) const;
  Values mixing(const Fitters& crew) const;

  const Form form_;
  Values units_;
  std::deque<Step> steps_;
};

}  // namespace fastmva::mixtures
