// The products behind the truncated decompositions, as Cython sees them.
#pragma once

#include "distance/api.h"

namespace fastmva::ordination {

// The table whose entries are (x - shift) * weight - offset, with one of each for a column. A shift
// taken from the data cancels exactly, however large the mean.
struct Centred {
  Table table;
  const double *shift, *weight, *offset;
};

// All matrices lie row by row.
struct OrdinationKernels {
  // Four rows: each column's sum, sum of squares, lowest and highest entry (0 counts as one).
  void (*summarise)(const Host&, const Centred&, double* out);
  // A'A, A V and A'A V.
  void (*gram)(const Host&, const Centred&, double* out);
  void (*times)(const Host&, const Centred&, const Table& vectors, double* out);
  void (*gram_times)(const Host&, const Centred&, const Table& vectors, double* out);
  // S V, where S is (d * weight + constant)^2 off the diagonal. Returns the largest d.
  double (*squares_times)(const Host&, const SourceSpec&, double weight, double constant,
                          const Table& vectors, double* out);
};

}  // namespace fastmva::ordination
