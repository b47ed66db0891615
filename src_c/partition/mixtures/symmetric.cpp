#include "partition/mixtures/symmetric.h"

#include <cmath>

namespace fastmva::mixtures {

namespace {

constexpr int kMostJacobiSweeps = 30;
// What is left off the diagonal enters the likelihood squared.
constexpr double kNegligibleCorrelation = 1e-8;

double cube(Index d) { return double(d) * d * d; }

// Adds the sum of weight(j) r r' over the rows r, of which row j has length(j) entries.
template <class Weight, class Length>
void add_outer_products(Index d, const double* rows, Weight weight, Length length, double* matrix,
                        const Fitters& crew) {
  for (Index i = 0; i < d; ++i) {
    crew.checkpoint(cube(d));
    for (Index j = 0; j < d; ++j)
      if (i < length(j))
        add_multiple(matrix + i * d, weight(j) * rows[j * d + i], rows + j * d, length(j));
    for (Index j = 0; j < i; ++j) matrix[j * d + i] = matrix[i * d + j];
  }
}

void rotate(double* __restrict x, double* __restrict y, Index count, double cosine, double sine) {
  for (Index j = 0; j < count; ++j) {
    const double old = x[j];
    x[j] = cosine * old + sine * y[j];
    y[j] = cosine * y[j] - sine * old;
  }
}

}  // namespace

double dot(const double* a, const double* b, Index count) {
  return std::inner_product(a, a + count, b, 0.0);
}

// The row operations that make `matrix` triangular turn the identity into U.
double factor_inverse(Form form, const double* matrix, double* whitener, const Fitters& crew) {
  const Index d = form.d;
  Values left(matrix, matrix + form.width());
  std::fill_n(whitener, form.width(), 0.0);
  double log_determinant = 0;
  for (Index j = 0; j < d; ++j) {
    const double pivot = left[form.diagonal(j)];
    if (!(pivot > 0 && std::isfinite(pivot))) return NAN;
    log_determinant += std::log(pivot);
    const double scale = 1 / std::sqrt(pivot);
    whitener[form.diagonal(j)] = scale;
    if (form.is_diagonal) continue;
    crew.checkpoint(cube(d));
    double* const row = whitener + j * d;
    for (Index i = 0; i < j; ++i) row[i] *= scale;
    for (Index i = j + 1; i < d; ++i) {
      const double entry = left[j * d + i];
      add_multiple(&left[i * d + i], -entry / pivot, &left[j * d + i], d - i);
      add_multiple(whitener + i * d, -entry * scale, row, j + 1);
    }
  }
  return log_determinant;
}

Values inverse_from(Form form, const double* whitener, const Fitters& crew) {
  Values inverse(form.width());
  if (form.is_diagonal) {
    for (Index j = 0; j < form.d; ++j) inverse[j] = whitener[j] * whitener[j];
  } else {
    add_outer_products(
        form.d, whitener, [](Index) { return 1.0; }, [](Index j) { return j + 1; }, inverse.data(),
        crew);
  }
  return inverse;
}

void compose(Index d, const double* axes, const double* values, double* matrix,
             const Fitters& crew) {
  add_outer_products(
      d, axes, [&](Index j) { return values[j]; }, [&](Index) { return d; }, matrix, crew);
}

Frame::Frame(Index d, double* axes, const double* matrices, Index count, const Fitters& crew)
    : d_(d), axes_(axes), seen_(count, d * d), crew_(crew) {
  Values image(d);
  for (Index g = 0; g < count; ++g) {
    for (Index p = 0; p < d; ++p) {
      checkpoint();
      std::fill(image.begin(), image.end(), 0.0);
      for (Index j = 0; j < d; ++j)
        add_multiple(image.data(), axes[p * d + j], matrices + (g * d + j) * d, d);
      for (Index q = 0; q <= p; ++q)
        seen_[g][p * d + q] = seen_[g][q * d + p] = dot(image.data(), axes + q * d, d);
    }
  }
}

void Frame::diagonalise() {
  bool turned = true;
  for (int sweep = 0; turned && sweep < kMostJacobiSweeps; ++sweep) {
    turned = false;
    for (Index p = 0; p < d_; ++p) {
      checkpoint();
      for (Index q = p + 1; q < d_; ++q) {
        const double pp = diagonal(0, p), qq = diagonal(0, q), pq = seen_[0][p * d_ + q];
        const double scale = std::sqrt(std::abs(pp)) * std::sqrt(std::abs(qq));
        if (!(std::abs(pq) > kNegligibleCorrelation * scale)) continue;
        turn(p, q, -std::abs(pp - qq) / 2, pp > qq ? -pq : pq);
        turned = true;
      }
    }
  }
}

double Frame::align(const Stack& variances) {
  Stack precisions = variances;
  for (double& value : precisions.values) value = 1 / value;
  double fall = 0;
  for (Index p = 0; p < d_; ++p) {
    checkpoint();
    for (Index q = p + 1; q < d_; ++q) {
      double a = 0, b = 0;
      for (Index g = 0; g < seen_.count; ++g) {
        const double contrast = precisions[g][p] - precisions[g][q];
        a += contrast * (diagonal(g, p) - diagonal(g, q)) / 2;
        b += contrast * seen_[g][p * d_ + q];
      }
      if (b == 0 && a <= 0) continue;
      fall += a + std::sqrt(a * a + b * b);
      turn(p, q, a, b);
    }
  }
  return fall;
}

// Turns axis p towards axis q by the angle t that minimises a cos 2t + b sin 2t.
void Frame::turn(Index p, Index q, double a, double b) {
  const double size = std::abs(a) + std::abs(b);
  a /= size, b /= size;
  const double radius = std::sqrt(a * a + b * b), along = radius + std::abs(a);
  const double length = std::sqrt(2 * radius * along);
  const double cosine = (a <= 0 ? along : -b) / length, sine = (a <= 0 ? -b : along) / length;
  rotate(axes_ + p * d_, axes_ + q * d_, d_, cosine, sine);
  for (Index g = 0; g < seen_.count; ++g) {
    double *const matrix = seen_[g], *const row_p = matrix + p * d_, *const row_q = matrix + q * d_;
    rotate(row_p, row_q, d_, cosine, sine);
    rotate(row_p + p, row_p + q, 1, cosine, sine);
    rotate(row_q + p, row_q + q, 1, cosine, sine);
    for (Index j = 0; j < d_; ++j) matrix[j * d_ + p] = row_p[j], matrix[j * d_ + q] = row_q[j];
  }
}

}  // namespace fastmva::mixtures
