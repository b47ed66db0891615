// Guessing missing dissimilarities from paths along the known ones, for a starting map.
#pragma once

#include "base/host.h"

namespace fastmva::scaling {

// Replaces each NaN of a condensed matrix by the shortest path that passes one of a few landmarks.
// A pair that no path of a few hundred steps joins may stay NaN.
void fill_by_detours(const Host& host, double* dissimilarities, Index items);

}  // namespace fastmva::scaling
