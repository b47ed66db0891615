// The symmetric eigenproblem, for orders at which it fits in the cache.
#pragma once

#include "ordination/api.h"

namespace fastmva::ordination {

// Dividing by it is exact, and keeps squares in range.
double power_of_two_near_largest(const Table& matrix);

void eigenpairs(const Host& host, const Table& matrix, Index k, double* values, double* vectors);

}  // namespace fastmva::ordination
