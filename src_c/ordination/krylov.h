// The step of block Lanczos that keeps its basis orthonormal.
#pragma once

#include "ordination/api.h"

namespace fastmva::ordination {

void extend_basis(const Host& host, const Basis& basis, const Table& product, double* block,
                  double* overlaps, double* coupling);

}  // namespace fastmva::ordination
