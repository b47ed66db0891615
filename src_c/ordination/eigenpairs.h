// The symmetric eigenproblem, for orders at which it fits in the cache.
#pragma once

#include "ordination/api.h"

namespace fastmva::ordination {

void eigenpairs(const Host& host, const Table& matrix, Index k, double* values, double* vectors);

}  // namespace fastmva::ordination
