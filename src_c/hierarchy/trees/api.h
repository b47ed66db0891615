// The kernels that use or divide trees, as Cython sees them.
#pragma once

#include <string>
#include <vector>

#include "distance/api.h"

namespace fastmva::trees {

// SciPy's linkage matrix, unchecked. Only `check`, `peaks` and `cut` take fewer than leaves - 1
// rows.
struct LinkageMatrix {
  const double* values;
  Index rows, leaves;
};

// A dendrogram draws the merges from `first_row` on, down to `last_level` below the root.
struct Truncation {
  Index first_row, last_level;
};

constexpr double kTipSpacing = 10;  // as in SciPy

// Room for as many values as the whole tree needs.
struct Layout {
  Index* tips;   // the nodes at the foot of the drawing, from the left
  Index* links;  // the merges that are drawn, children first
  Index* gaps;   // for each link, the last tip on its left side
  double* x;     // for each node; one that is hidden stands where its tip does
};

struct TreeKernels {
  void (*check)(const LinkageMatrix&);
  void (*peaks)(const LinkageMatrix&, double* out);
  void (*ranks)(const LinkageMatrix&, double* out);
  void (*cut)(const Host&, const LinkageMatrix&, const double* keys, const double* limits,
              Index cuts, Index* labels);
  void (*leaf_order)(const LinkageMatrix&, Index* out);
  Index (*lay_out)(const LinkageMatrix&, Truncation, const Layout&);
  std::string (*newick)(const LinkageMatrix&, const std::vector<std::string>& names);
  void (*cophenet)(const Host&, const LinkageMatrix&, double* condensed);
  double (*cophenetic_correlation)(const Host&, const SourceSpec&, const LinkageMatrix&);
  void (*optimal_order)(const Host&, const SourceSpec&, const LinkageMatrix&, Index* swapped);
  void (*diana)(const Host&, const SourceSpec&, double* linkage);
};

}  // namespace fastmva::trees
