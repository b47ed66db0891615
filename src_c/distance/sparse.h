// Any metric on sparse rows, which the table names by number.
#pragma once

#include "distance/measure.h"

namespace fastmva {

// `spec.name` is "sparse " and then the name of a kernel for dense rows.
std::unique_ptr<Measure> make_sparse_measure(const MetricSpec& spec);

inline double cycles_per_sparse_pair(const SparseRows& rows) {
  return 10 + 2.0 * rows.starts[rows.rows] / max<Index>(rows.rows, 1);
}

}  // namespace fastmva
