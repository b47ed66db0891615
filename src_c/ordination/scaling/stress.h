// The stress of a whole map, as something to minimise.
#pragma once

#include "ordination/scaling/quasi_newton.h"

namespace fastmva::scaling {

inline Squares& operator+=(Squares& sum, const Squares& more) {
  return sum = {sum.residuals + more.residuals, sum.distances + more.distances};
}

// The pairs are cut into this many slices, each with sums of its own, whoever works on them.
inline Index count_slices(Index pairs) {
  constexpr Index kFewestPairs = 8192, kMostSlices = 32;
  return std::clamp<Index>(pairs / kFewestPairs, 1, kMostSlices);
}

class Stress : public Objective {
 public:
  // Forgets what earlier maps taught it, so that no start depends on the one before.
  virtual void restart() {}
  // Adds each pair's squared residual to both of its items.
  virtual void share_out(const double* map, double* item_residuals) = 0;
};

}  // namespace fastmva::scaling
