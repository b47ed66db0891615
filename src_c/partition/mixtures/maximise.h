// The M-steps of Celeux and Govaert (1995), Gaussian parsimonious clustering models.
#pragma once

#include "partition/mixtures/fitters.h"
#include "partition/mixtures/mixture.h"

namespace fastmva::mixtures {

// The parameters that best explain `moments`. Models without a closed form climb from `previous`,
// so the likelihood cannot fall. Singular moments give covariances that are singular or NaN.
Mixture maximise(Model model, const Moments& moments, const Mixture& previous, const Fitters& crew);

}  // namespace fastmva::mixtures
