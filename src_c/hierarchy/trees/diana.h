// Divisive clustering (Macnaughton-Smith et al. 1964, "Dissimilarity analysis: a new technique of
// hierarchical sub-division"; Kaufman and Rousseeuw 1990, "Finding Groups in Data", chapter 6).
#pragma once

#include "distance/api.h"

namespace fastmva::trees {

// Writes SciPy's linkage matrix, whose heights are the clusters' diameters.
void diana(const Host& host, const SourceSpec& spec, double* linkage);

}  // namespace fastmva::trees
