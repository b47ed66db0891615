// The products and solvers behind the ordinations, as Cython sees them.
#pragma once

#include <cstdint>

#include "distance/api.h"

namespace fastmva::ordination {

// Entry (i, j) is values[i * down + j * across], and one of those two steps is 1.
struct View {
  const void* values;
  Index rows, columns, down, across;
  bool is_float32;
};

// The table whose entries are (x - shift) * weight - offset, with one of each for a column. A shift
// near the data cancels exactly, however large the mean.
struct Centred {
  View table;
  // Three rows: the shifts, weights and offsets. Null leaves the table as it is.
  const double* centring;
};

// Compressed rows. Kernels check the starts and columns as they read them.
struct SparseRows {
  const double* values;
  const std::int32_t* column_of;
  const Index* starts;
  Index rows, columns, entries;
};

// Sparse values less the outer product of two vectors.
struct SparseCentred {
  SparseRows table;
  const double *left, *right;
};

// The two maps of a Procrustes fit are source * turn and target * shrink, in the same `unit`.
struct Overlay {
  Centred source, target;
  Table turn;
  double shrink, unit;
  // Where the target's centre goes. If it is null, at 0, and the target is written too.
  const double* centre;
};

// Orthonormal columns, in an array with 8 columns to spare and a multiple of 8 rows.
struct Basis {
  const double* values;
  Index columns, stride;
  Index first_near;  // but for rounding, a product overlaps none of the columns before this
};

// Results lie row by row.
struct OrdinationKernels {
  // Four rows: each column's sum, sum of squares, lowest and highest entry (0 counts as one).
  void (*summarise)(const Host&, const Centred&, double* out);
  // A'B, or A'A if B is null.
  void (*cross)(const Host&, const Centred& a, const Centred* b, double* out);
  // The same about the means. Each table gets four rows: its centring, and its sums of squares.
  void (*centre_and_cross)(const Host&, const View& a, const View* b, double* of_a, double* of_b,
                           double* out);
  // A V, and two rows with the lowest and highest entry of each of its columns (0 counts as one).
  void (*times)(const Host&, const Centred&, const Table& vectors, double* out, double* extremes);
  // A'A V.
  void (*gram_times)(const Host&, const Centred&, const Table& vectors, double* out);
  void (*scale_columns)(const Host&, Index rows, Index columns, const double* factors,
                        double* values);
  // Writes the maps, and each item's distance between them. Returns the sum of its squares.
  double (*superimpose)(const Host&, const Overlay&, double* aligned, double* target,
                        double* residuals);

  // Five columns, of each column's stored entries less its centre: as in `summarise`, but that 0
  // does not count, and then their number.
  void (*summarise_sparse)(const Host&, const SparseRows&, const double* centres, double* out);
  // For counts, where `left` and `right` are the roots of the masses: the values whose centring by
  // those gives the standardised residuals, and the residuals' sums of squares.
  void (*standardise_sparse)(const Host&, const SparseCentred&, const double* row_totals,
                             double* values, double* row_squares, double* column_squares);
  // A'A needs the columns of each row in ascending order.
  void (*sparse_gram)(const Host&, const SparseCentred&, double* out);
  void (*sparse_times)(const Host&, const SparseCentred&, const Table& vectors, double* out);
  void (*sparse_gram_times)(const Host&, const SparseCentred&, const Table& vectors, double* out);

  // S V, where S is (d * weight + constant)^2 off the diagonal. Returns the largest d.
  double (*squares_times)(const Host&, const SourceSpec&, double weight, double constant,
                          const Table& vectors, double* out);

  // An orthonormal block, as wide as `product`, that spans what that adds to the basis. The product
  // is then the near columns times `overlaps`, plus the block times `coupling`.
  void (*extend_basis)(const Host&, const Basis&, const Table& product, double* block,
                       double* overlaps, double* coupling);
  // The k largest eigenvalues of a symmetric matrix, read from its upper triangle, and their
  // vectors.
  void (*eigenpairs)(const Host&, const Table& matrix, Index k, double* values, double* vectors);
  // A square matrix as left' diag(values) right. The values are in no exact order.
  void (*singular_triples)(const Host&, const Table& matrix, double* left, double* values,
                           double* right);
};

}  // namespace fastmva::ordination
