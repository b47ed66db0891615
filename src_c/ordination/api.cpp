#include "ordination/api.h"

#include "ordination/centred.h"
#include "ordination/squares.h"

FASTMVA_EXPORT const void* fastmva_ordination_kernels() {
  using namespace fastmva::ordination;
  static const OrdinationKernels kernels{summarise, gram, times, gram_times, squares_times};
  return &kernels;
}
