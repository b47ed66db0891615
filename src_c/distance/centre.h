// A point amid the rows of a table, whose values are the table's own.
#pragma once

#include "base/buffer.h"
#include "base/simd.h"

namespace fastmva {

// For each column, a value that outliers cannot drag away: of 27 rows, the median of the medians of
// the medians of threes (Rousseeuw and Bassett 1990, "The remedian"). Padded to whole vectors.
template <class T>
std::vector<double> central_values(const T* values, Index rows, Index columns) {
  constexpr Index kSample = 27;
  std::vector<double> centre(round_up(columns, kLanes));
  for (Index k = 0; k < columns; k += kLanes) {
    Vec sample[kSample];
    for (Index s = 0; s < kSample; ++s)
      sample[s] = load_first(values + s * rows / kSample * columns + k, columns - k);
    for (Index left = kSample / 3; left > 0; left /= 3)
      for (Index s = 0; s < left; ++s) {
        const Vec x = sample[s], y = sample[s + left], z = sample[s + 2 * left];
        sample[s] = max(min(x, y), min(max(x, y), z));
      }
    store(&centre[k], sample[0]);
  }
  return centre;
}

}  // namespace fastmva
