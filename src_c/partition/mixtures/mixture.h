// What EM passes between its steps.
#pragma once

#include <numeric>
#include <vector>

#include "base/host.h"

namespace fastmva::mixtures {

using Values = std::vector<double>;

inline double total(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// to += factor * from
inline void add_multiple(double* __restrict to, double factor, const double* from, Index count) {
  for (Index j = 0; j < count; ++j) to[j] += factor * from[j];
}

// One array of `width` values for each component, at first all zeros.
struct Stack {
  Stack() = default;
  Stack(Index count, Index width) : count(count), width(width), values(count * width) {}

  double* operator[](Index g) { return values.data() + g * width; }
  const double* operator[](Index g) const { return values.data() + g * width; }

  Index count = 0, width = 0;
  Values values;
};

// How a d x d matrix is stored: by rows, or as its diagonal alone.
struct Form {
  Index d;
  bool is_diagonal;

  Index width() const { return is_diagonal ? d : d * d; }
  Index diagonal(Index j) const { return is_diagonal ? j : j * (d + 1); }
};

// Each trait is E (equal among the components), V (variable) or I (that of the identity).
struct Model {
  char volume, shape, orientation;

  bool is_diagonal() const { return orientation == 'I'; }
  bool is_spherical() const { return shape == 'I'; }
  bool is_pooled() const { return volume == 'E' && shape == 'E' && orientation == 'E'; }
};

// The sufficient statistics. Scatters are sums of products about the components' own means.
struct Moments {
  Values sizes;
  Stack means, scatters;
};

struct Mixture {
  Form form;
  Values proportions;
  Stack means, covariances;
  // Where the M-steps that iterate left off; empty before the first.
  Values volumes;
  Stack axes;

  Index k() const { return means.count; }
};

}  // namespace fastmva::mixtures
