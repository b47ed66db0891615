// Mahalanobis distances, as Euclidean ones between rows times a root of the inverse covariances.
#pragma once

#include "distance/measure.h"

namespace fastmva {

// Writes R, such that R R' is `matrix` or, if `inverts`, its inverse. Returns whether the matrix is
// positive semi-definite or, if `inverts`, definite, beyond doubt from rounding.
bool matrix_root(const Host& host, const double* matrix, Index size, bool inverts, double* root);

// Writes (row - origins) times `root` for each row, with equal bits for equal rows, unlike BLAS.
void whiten(const Host& host, const Table& table, const double* origins, const double* root,
            double* out);

// For rows that are not multiplied by `spec.root` once and for all: sparse, gappy or few.
std::unique_ptr<Measure> make_mahalanobis_measure(const MetricSpec& spec, const Table& a,
                                                  const Table& b);

}  // namespace fastmva
