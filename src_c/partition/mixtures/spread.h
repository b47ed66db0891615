// The spread and rounding of the whole table, against which a component is judged.
#pragma once

#include "partition/mixtures/rows.h"

namespace fastmva::mixtures {

class Spread {
 public:
  // `form` must be full if any model's is.
  Spread(const Rows& rows, Form form, const double* resolutions, const Fitters& crew);

  const Moments& whole() const { return whole_; }
  double weight() const { return whole_.sizes[0]; }

  // Whether a component owes its likelihood to rounding, or to a few rows that happen to align.
  // `shares` are the components' shares of the rows.
  bool has_collapsed(Model model, const Densities& densities, const Values& shares) const;

  // Whether the table is so much wider than a common covariance that differences between the two
  // would lose digits.
  bool dwarfs(const Densities& densities) const;

 private:
  Values floors(const double* variances, const double* resolutions) const;

  const Moments whole_;
  Values variances_;
  // The least variance of each column, given the others, under each kind of model.
  Values spherical_floors_, diagonal_floors_, full_floors_;
};

}  // namespace fastmva::mixtures
