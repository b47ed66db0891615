// The two maps of a Procrustes fit, laid over each other.
#pragma once

#include "ordination/api.h"

namespace fastmva::ordination {

double superimpose(const Host& host, const Overlay& overlay, double* aligned, double* target,
                   double* residuals);

}  // namespace fastmva::ordination
