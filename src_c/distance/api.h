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

struct MetricSpec {
  const char* name;       // as listed in metrics.cpp
  double p;               // Minkowski's exponent
  const double* weights;  // one for each column, or null
  bool in_order;  // add the columns' terms one by one, as SciPy does, however wide the table
};

// Where dissimilarities come from: `matrix` if it has values, or else the rows of `table`.
struct SourceSpec {
  Matrix matrix;
  Table table;
  MetricSpec metric;
};

// What lies off the diagonal of a square matrix. Only the `missing` counts see NaN.
struct SquareSurvey {
  double smallest;                                 // or 0, if none is negative
  double largest_above, largest_below, asymmetry;  // in magnitude
  Index missing_above, missing_below, missing_both;
};

struct DistanceKernels {
  // Both return whether every distance is finite.
  bool (*pdist)(const Host&, const SourceSpec&, const Matrix& condensed);
  bool (*cdist)(const Host&, const Table& a, const Table& b, const MetricSpec&, void* out,
                bool is_float32);
  // These move values of `bytes` (1, 2, 4 or 8) each, whatever they mean.
  void (*condense)(const Host&, const void* square, Index size, int bytes, void* condensed);
  void (*expand)(const Host&, const void* condensed, Index size, int bytes, void* square);
  SquareSurvey (*survey)(const Host&, const Matrix& square);
};

}  // namespace fastmva
