// Agglomeration of points in O(nd) memory: Ward, centroid and median under Euclidean distance, and
// average under its square. Heights are squared distances.
#pragma once

#include "hierarchy/linkage/job.h"

namespace fastmva {

void merge_summaries(const Table& table, const double* weights, Units units, Job& job);

}  // namespace fastmva
