// The minimum spanning tree by Prim (1957), from item 0 and taking the lowest index among equals.
#pragma once

#include "distance/source.h"
#include "hierarchy/merges.h"

namespace fastmva {

Merges prim(const Source& source, Team& team);

}  // namespace fastmva
