#include "validation/api.h"

#include "validation/cohesion.h"

FASTMVA_EXPORT const void* fastmva_validation_kernels() {
  using namespace fastmva::validation;
  static const ValidationKernels kernels{silhouettes, sums_within};
  return &kernels;
}
