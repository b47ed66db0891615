// Flat clusters from a tree.
#pragma once

#include "hierarchy/trees/tree.h"

namespace fastmva::trees {

// For each row, the greatest height in its subtree. Unlike heights, these never fall going up.
void peaks(const LinkageMatrix& matrix, double* out);

// For each row, its place in the order of the peaks. Ties go as in SciPy's cut_tree: the deepest
// first, and then from the left.
void ranks(const LinkageMatrix& matrix, double* out);

// For each limit, makes the merges whose key is at most that, and writes the leaves' labels,
// numbered by first appearance. No row's key may be below its children's.
void cut(const Host& host, const LinkageMatrix& matrix, const double* keys, const double* limits,
         Index cuts, Index* labels);

}  // namespace fastmva::trees
