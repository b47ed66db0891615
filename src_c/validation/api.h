// The validation kernels, as Cython sees them.
#pragma once

#include "distance/api.h"

namespace fastmva::validation {

// Several partitions of the same items, one after another. In each, the labels run from 0 and
// skip no number.
struct Partitions {
  const Index* labels;
  Index count;
};

struct ValidationKernels {
  // Outputs are laid out as the labels are. `spare_bytes` may be spent to halve the work.
  void (*silhouettes)(const Host&, const SourceSpec&, Partitions, double spare_bytes,
                      double* widths, Index* neighbors);
  // Each item's sum of dissimilarities to the others in its cluster.
  void (*sums_within)(const Host&, const SourceSpec&, const Index* labels, double spare_bytes,
                      double* sums);
};

}  // namespace fastmva::validation
