// Where a tree's nodes stand, from left to right.
#pragma once

#include "hierarchy/trees/tree.h"

namespace fastmva::trees {

void leaf_order(const LinkageMatrix& matrix, Index* out);

// Returns the number of tips.
Index lay_out(const LinkageMatrix& matrix, Truncation truncation, const Layout& layout);

}  // namespace fastmva::trees
