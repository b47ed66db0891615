// A point among the rows of a table that outliers do not move, and whose values are the table's
// own.
#pragma once

#include "base/buffer.h"
#include "base/simd.h"

namespace fastmva {

// Each column's median over a few evenly spaced rows. `cells(i, k)` is the vector of row i from
// column k on.
template <class Cells>
std::vector<double> central_values(Index rows, Index columns, Cells cells) {
  constexpr Index kLower = 16, kSample = 2 * kLower - 1;
  std::vector<double> centre(columns);
  for (Index k = 0; k < columns; k += kLanes) {
    Vec least[kLower];
    for (Vec& place : least) place = splat(kInfinity);
    for (Index s = 0; s < kSample; ++s) {
      Vec value = cells(s * rows / kSample, k);
      FASTMVA_UNROLL
      for (Vec& place : least) {
        const Vec greater = max(value, place);
        place = min(value, place), value = greater;
      }
    }
    store_first(&centre[k], columns - k, least[kLower - 1]);
  }
  return centre;
}

}  // namespace fastmva
