// Summaries of a sparse table, and products with it as if it were centred.
#pragma once

#include "ordination/api.h"

namespace fastmva::ordination {

void summarise_sparse(const Host& host, const SparseRows& table, const double* centres,
                      double* out);
void standardise_sparse(const Host& host, const SparseCentred& counts, const double* row_totals,
                        double* values, double* row_squares, double* column_squares);
void sparse_gram(const Host& host, const SparseCentred& centred, double* out);
void sparse_times(const Host& host, const SparseCentred& centred, const Table& vectors,
                  double* out);
void sparse_gram_times(const Host& host, const SparseCentred& centred, const Table& vectors,
                       double* out);

}  // namespace fastmva::ordination
