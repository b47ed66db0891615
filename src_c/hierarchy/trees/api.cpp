#include "hierarchy/trees/api.h"

#include "hierarchy/trees/cophenetic.h"
#include "hierarchy/trees/cuts.h"
#include "hierarchy/trees/diana.h"
#include "hierarchy/trees/layout.h"
#include "hierarchy/trees/newick.h"
#include "hierarchy/trees/optimal_order.h"

FASTMVA_EXPORT const void* fastmva_trees_kernels() {
  using namespace fastmva::trees;
  static const TreeKernels kernels{check,         peaks,      ranks,
                                   cut,           leaf_order, lay_out,
                                   newick,        cophenet,   cophenetic_correlation,
                                   optimal_order, diana};
  return &kernels;
}
