// Minimising stress from each of several starting maps.
#pragma once

#include "ordination/scaling/api.h"

namespace fastmva::scaling {

BestStart fit_maps(const Host& host, const ScalingProblem& problem, const StoppingRule& rule,
                   const Starts& starts, double* item_residuals);

}  // namespace fastmva::scaling
