// Small symmetric matrices: factoring them, and turning their axes.
#pragma once

#include "partition/mixtures/fitters.h"
#include "partition/mixtures/mixture.h"

namespace fastmva::mixtures {

// Writes the lower triangular U for which U'U inverts `matrix`, and returns the log of the
// determinant of `matrix`; or NaN, if that is not positive definite.
double factor_inverse(Form form, const double* matrix, double* whitener, const Fitters& crew);

// U'U, from the U above.
Values inverse_from(Form form, const double* whitener, const Fitters& crew);

double dot(const double* a, const double* b, Index count);

// Symmetric matrices as seen along orthonormal axes, which turn in one plane at a time.
class Frame {
 public:
  // The rows of `axes` are the axes, and follow every turn.
  Frame(Index d, double* axes, const double* matrices, Index count, const Fitters& crew);

  double diagonal(Index matrix, Index j) const { return seen_[matrix][j * (d_ + 1)]; }

  // Turns to the first matrix's eigenvectors, by Jacobi's method. That starts well from the last
  // answer, and keeps small eigenvalues accurate when the columns' units differ widely.
  void diagonalise();

  // One sweep of turns, each to the least sum of diagonal(g, j) / variances[g][j], after
  // Flury and Gautschi (1986). Returns how far that sum fell.
  double align(const Stack& variances);

 private:
  void turn(Index p, Index q, double a, double b);
  void checkpoint() const { crew_.checkpoint(double(seen_.values.size()) * d_); }

  const Index d_;
  double* const axes_;
  Stack seen_;
  const Fitters& crew_;
};

// Adds to `matrix` the one with these eigenvectors (rows) and eigenvalues.
void compose(Index d, const double* axes, const double* values, double* matrix,
             const Fitters& crew);

}  // namespace fastmva::mixtures
