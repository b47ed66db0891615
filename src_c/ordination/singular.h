// The singular value decomposition of a small square matrix.
#pragma once

#include "ordination/api.h"

namespace fastmva::ordination {

void singular_triples(const Host& host, const Table& matrix, double* left, double* values,
                      double* right);

}  // namespace fastmva::ordination
