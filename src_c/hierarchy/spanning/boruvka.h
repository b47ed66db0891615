// Minimum spanning trees of many items. Edges at or beyond `limit` may be left out.
#pragma once

#include "hierarchy/merges.h"
#include "hierarchy/neighbours/kd_tree.h"

namespace fastmva {

// For any source, in at most two sweeps as a rule.
Merges span_by_shortlists(Source& source, double limit, Team& team);

// In the tree's numbering and norm.
Merges span_by_tree(const KdTree& tree, double limit, Team& team);

}  // namespace fastmva
