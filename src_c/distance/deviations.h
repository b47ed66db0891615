// The standard deviations of a table's columns, dense or sparse, with NaN left out.
#pragma once

#include "distance/api.h"

namespace fastmva {

void deviations(const Host& host, const SparseRows& table, double* origins, double* deviations);

}  // namespace fastmva
