// From a source to the merges of its tree, by whichever route suits it.
#pragma once

#include "hierarchy/api.h"
#include "hierarchy/linkage/job.h"

namespace fastmva {

// The merges in the order of Z's rows. Those of single linkage are the spanning tree's edges.
Merges agglomerate(const SourceSpec& spec, const LinkageOptions& options, Team& team);

}  // namespace fastmva
