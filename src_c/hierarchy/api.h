// The agglomeration kernels, as Cython sees them.
#pragma once

#include "distance/api.h"

namespace fastmva {

struct LinkageOptions {
  const char* method;
  double beta;         // of the flexible linkage
  double up_to;        // no higher merge is made
  bool plain_chain;    // SciPy's route, and so its choice among ties, at any size
  double budget;       // the bytes that matrices may take; this chooses the route
  double free_memory;  // the bytes that they can take; this only refuses
};

struct LinkageOutcome {
  Index merges;
  double bytes_needed;  // not 0 if the job did not fit
};

struct HierarchyKernels {
  LinkageOutcome (*linkage)(const Host&, const SourceSpec&, const LinkageOptions&, double* z);
  void (*mst)(const Host&, const SourceSpec&, Index* edges, double* lengths);
};

}  // namespace fastmva
