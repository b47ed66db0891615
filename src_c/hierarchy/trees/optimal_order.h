// The order of the leaves, among those that a tree allows, with the least sum of dissimilarities
// between neighbours (Bar-Joseph, Gifford and Jaakkola 2001, "Fast optimal leaf ordering for
// hierarchical clustering").
#pragma once

#include "hierarchy/trees/tree.h"

namespace fastmva::trees {

// swapped[row] is 1 if that row's children are to change places, and else 0. The root's never do.
void optimal_order(const Host& host, const SourceSpec& spec, const LinkageMatrix& matrix,
                   Index* swapped);

}  // namespace fastmva::trees
