// A tree as Newick text (Olsen 1990, "Interpretation of the Newick's 8:45 tree format standard").
#pragma once

#include "hierarchy/trees/tree.h"

namespace fastmva::trees {

// Leaves are numbered if there are no `names`. A branch is as long as its ends differ in height.
std::string newick(const LinkageMatrix& matrix, const std::vector<std::string>& names);

}  // namespace fastmva::trees
