// From a source to the merges of its tree, by a given route.
#pragma once

#include "hierarchy/api.h"
#include "hierarchy/linkage/job.h"
#include "hierarchy/routes.h"

namespace fastmva {

// The merges in the order of Z's rows. Those of single linkage are the spanning tree's edges.
Merges agglomerate(const SourceSpec& spec, const LinkageOptions& options, Route route, Team& team);

}  // namespace fastmva
