#include "distance/api.h"

#include "distance/pairwise.h"
#include "distance/square.h"

FASTMVA_EXPORT const void* fastmva_distance_kernels() {
  using namespace fastmva;
  static const DistanceKernels kernels{pdist, cdist, condense, expand, survey};
  return &kernels;
}
