// Rows drawn to be the first centres.
#pragma once

#include "base/crew.h"
#include "partition/points.h"
#include "partition/random.h"

namespace fastmva::partitioning {

// Without replacement, in proportion to their weights (Efraimidis and Spirakis 2006).
PointArray random_seeds(const Points& points, Index k, Random& random, Crew crew);

// Greedy k-means++ (Arthur and Vassilvitskii 2007): a few rows are drawn in proportion to their
// squared distance from the seeds so far, and the one that lowers the sum of those most is kept.
// The first `kept` seeds are those `given`, which must lie amid the rows.
PointArray spread_seeds(const Points& points, Index k, const PointArray& given, Index kept,
                        Random& random, Crew crew);

}  // namespace fastmva::partitioning
