// Placing new items in a map that stays as it is.
#pragma once

#include "ordination/scaling/api.h"

namespace fastmva::scaling {

// Writes one row of `points` for each new item.
void place_items(const Host& host, const double* map, Index items, Index axes,
                 const NewItems& new_items, double* points);

}  // namespace fastmva::scaling
