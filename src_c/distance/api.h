// The distance kernels, as Cython sees them.
#pragma once

#include "base/host.h"

namespace fastmva {

// Rows of doubles, one after another.
struct Table {
  const double* values;
  Index rows, columns;

  const double* row(Index i) const { return values + i * columns; }
};

// A matrix of float64 or float32, whole or as its condensed upper triangle.
struct Matrix {
  void* values;
  Index size;
  bool is_square, is_float32;
};

// Compressed sparse rows: the values of row i lie in [starts[i], starts[i + 1]), in the ascending
// columns that `places` gives.
struct SparseRows {
  const double* values;
  const Index *starts, *places;
  Index rows, columns;

  // Calls visit(column, value).
  template <class Visit>
  void for_each_value(Index row, Visit visit) const {
    for (Index at = starts[row]; at < starts[row + 1]; ++at) visit(places[at], values[at]);
  }
};

struct MetricSpec {
  const char* name;       // as listed in metrics.cpp
  double p;               // Minkowski's exponent, or the number of bits in a packed row
  const double* weights;  // one for each column, or null
  bool in_order;  // add the columns' terms one by one, as SciPy does, however wide the table
  // If set, the table is one column of numbers, each of which stands for one of these rows.
  const SparseRows* sparse = nullptr;
  // If set, the metric is Euclidean after the rows are multiplied by this square matrix.
  const double* root = nullptr;
};

// Where dissimilarities come from: `matrix` if it has values, or else the rows of `table`.
struct SourceSpec {
  Matrix matrix;
  Table table;
  MetricSpec metric;
  bool is_on_disk = false;  // the matrix is mapped from a file, and so is best read in order
};

// What lies off the diagonal of a square matrix. Only the `missing` counts see NaN.
struct SquareSurvey {
  double smallest;                                 // or 0, if none is negative
  double largest_above, largest_below, asymmetry;  // in magnitude
  Index missing_above, missing_below, missing_both;
};

// What a row becomes before it is measured.
enum class RowForm {
  kAsGiven,
  kFinite,      // the same, but not yet known to be finite
  kUnit,        // of length 1
  kCentred,     // of mean 0 and length 1
  kShares,      // of sum 1
  kRootShares,  // the square roots of those
  kEntropy,     // shares, and then the sum of x log2 x
  kBits,        // 64 to a word, set where it is not zero, and then their count
};

constexpr Index columns_in_form(RowForm form, Index columns) {
  return form == RowForm::kBits ? (columns + 63) / 64 + 1 : columns + (form == RowForm::kEntropy);
}

// What `pdist` and `cdist` do on either side of a metric's kernel.
struct Steps {
  RowForm form;
  bool to_cosine;  // halve squared distances between unit rows, and cap them at 2
  bool from_one;   // and then take them from 1
};

struct RowTransform {
  RowForm form;
  const double* weights;  // of the columns of a dense table, or null
  double squared_length;  // what unit and centred rows get in place of 1
  const Index* starts;    // if set, rows are of uneven length, as in SparseRows
};

struct DistanceKernels {
  // Both return whether every row could take its form, and every distance is finite.
  bool (*pdist)(const Host&, const SourceSpec&, Steps, const Matrix& out);  // float64, if square
  bool (*cdist)(const Host&, const Table& a, const Table& b, const MetricSpec&, Steps, void* out,
                bool is_float32);
  // Returns whether every row could take the form. Those that cannot are left as NaN.
  bool (*transform)(const Host&, const Table&, const RowTransform&, double* out);
  // Rows of `bytes` each to RowForm::kBits; a byte is a truth value, or 8 bits if `is_packed`.
  void (*pack)(const Host&, const void* cells, Index rows, Index bytes, bool is_packed,
               double* out);
  // Also gives each column's origin: the point of its range nearest 0. Without `starts`, the table
  // is dense.
  void (*deviations)(const Host&, const SparseRows&, double* origins, double* deviations);
  // See mahalanobis.h.
  bool (*matrix_root)(const Host&, const double* matrix, Index size, bool inverts, double* root);
  void (*whiten)(const Host&, const Table&, const double* origins, const double* root, double* out);
  // These move values of `bytes` (1, 2, 4 or 8) each, whatever they mean.
  void (*condense)(const Host&, const void* square, Index size, int bytes, void* condensed);
  void (*expand)(const Host&, const void* condensed, Index size, int bytes, void* square);
  SquareSurvey (*survey)(const Host&, const Matrix& square);
};

}  // namespace fastmva
