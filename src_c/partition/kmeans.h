// k-means by the algorithms of Lloyd, MacQueen and Hartigan.
#pragma once

#include "partition/api.h"

namespace fastmva::partitioning {

KMeansOutcome kmeans(const Host& host, const KMeansSpec& spec, const Starts& starts,
                     const KMeansArrays& out);

// Labels each row with its nearest centre, the first among equals.
void nearest_centres(const Host& host, const Rows& rows, const Rows& centres, const double* scales,
                     Index* labels);

}  // namespace fastmva::partitioning
