#include "ordination/scaling/api.h"

#include "ordination/scaling/detours.h"
#include "ordination/scaling/monotone_stress.h"
#include "ordination/scaling/pava.h"
#include "ordination/scaling/placement.h"
#include "ordination/scaling/starts.h"

FASTMVA_EXPORT const void* fastmva_scaling_kernels() {
  using namespace fastmva::scaling;
  static const ScalingKernels kernels{isotonic_regression, fit_maps, find_disparities, place_items,
                                      fill_by_detours};
  return &kernels;
}
