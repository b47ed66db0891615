// The choice among the routes to a tree. All are exact; they differ in cost, and among ties.
#pragma once

#include "hierarchy/api.h"
#include "hierarchy/linkage/job.h"

namespace fastmva {

// The merges in the order of Z's rows. Those of single linkage are the spanning tree's edges.
Merges agglomerate(const SourceSpec& spec, const LinkageOptions& options, Team& team);

}  // namespace fastmva
