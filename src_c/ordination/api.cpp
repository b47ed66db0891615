#include "ordination/api.h"

#include "ordination/centred.h"
#include "ordination/eigenpairs.h"
#include "ordination/krylov.h"
#include "ordination/overlay.h"
#include "ordination/singular.h"
#include "ordination/sparse.h"
#include "ordination/squares.h"

FASTMVA_EXPORT const void* fastmva_ordination_kernels() {
  using namespace fastmva::ordination;
  static const OrdinationKernels kernels{
      summarise,          cross,         centre_and_cross, times,
      gram_times,         scale_columns, superimpose,      summarise_sparse,
      standardise_sparse, sparse_gram,   sparse_times,     sparse_gram_times,
      squares_times,      extend_basis,  eigenpairs,       singular_triples};
  return &kernels;
}
