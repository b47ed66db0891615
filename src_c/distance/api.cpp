#include "distance/api.h"

#include "distance/deviations.h"
#include "distance/mahalanobis.h"
#include "distance/pairwise.h"
#include "distance/row_forms.h"
#include "distance/square.h"

FASTMVA_EXPORT const void* fastmva_distance_kernels() {
  using namespace fastmva;
  static const DistanceKernels kernels{pdist,       cdist,  transform, pack,   deviations,
                                       matrix_root, whiten, condense,  expand, survey};
  return &kernels;
}
