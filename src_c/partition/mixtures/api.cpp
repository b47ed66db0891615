#include "partition/mixtures/api.h"

#include "partition/mixtures/predict.h"
#include "partition/mixtures/search.h"

FASTMVA_EXPORT const void* fastmva_mixtures_kernels() {
  using namespace fastmva::mixtures;
  static const MixturesKernels kernels{search, predict};
  return &kernels;
}
