// The product of two matrices with min for addition and + for multiplication.
#pragma once

#include "base/simd.h"
#include "base/team.h"

namespace fastmva::trees {

// Part of a larger matrix.
struct Block {
  double* values;
  Index rows, columns, stride;

  double* row(Index i) const { return values + i * stride; }
};

// out[i][j] is the least of a[i][k] + b[k][j].
void min_plus(const Block& a, const Block& b, const Block& out, Team& team);

}  // namespace fastmva::trees
