// The heights at which pairs of leaves first share a cluster (Sokal and Rohlf 1962, "The
// comparison of dendrograms by objective methods").
#pragma once

#include "hierarchy/trees/tree.h"

namespace fastmva::trees {

void cophenet(const Host& host, const LinkageMatrix& matrix, double* condensed);

// NaN if the heights or the dissimilarities are all equal.
double cophenetic_correlation(const Host& host, const SourceSpec& spec,
                              const LinkageMatrix& matrix);

}  // namespace fastmva::trees
