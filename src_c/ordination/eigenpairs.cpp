// Householder's reduction to a tridiagonal matrix (Golub and Van Loan 2013, section 8.3), whose
// eigenvectors are then reflected back, by threads that each take a panel of them.
// Small eigenvalues keep their digits if the large entries come first.
#include "ordination/eigenpairs.h"

#include "ordination/stripes.h"
#include "ordination/tridiagonal.h"

namespace fastmva::ordination {

namespace {

constexpr int kRows = kLanes == 8 ? 4 : 2;  // their diagonal entries lie in one vector

class Reduction {
 public:
  Reduction(const Table& matrix, double weight)
      : size_(matrix.rows), rows_(size_, size_), diagonal_(size_), beside_(size_) {
    for (Index i = 0; i < size_; ++i)
      for (Index j = i; j < size_; ++j) rows_.row(i)[j] = matrix.row(i)[j] * weight;
  }

  // A pass over the upper triangle both applies one reflection, as A -= vw' + wv', and finds the
  // product p = Au that the next one needs.
  Tridiagonal run(Team& team) {
    Padded work(3, size_);
    const double* v = work.row(0);
    double *w = work.row(1), *p = work.row(2);
    for (Index i = 0; i < size_; ++i) {
      double* const u = rows_.row(i);
      const double vi = v[i], wi = w[i];
      for (Index j = i; j < size_; ++j) u[j] -= vi * w[j] + wi * v[j];
      make_reflection(i);
      std::fill_n(p, size_, 0.0);
      for (Index top = (i + 1) / kRows * kRows; top < size_; top += kRows)
        update_rows(top, i + 1, v, w, u, p);
      const double half = dot(p, u, i + 1) / 2;
      for (Index j = i + 1; j < size_; ++j) p[j] -= half * u[j];
      v = u, std::swap(w, p);
      if (i % 16 == 15) team.checkpoint();
    }
    return {std::move(diagonal_), std::move(beside_)};
  }

  // Turns eigenvectors of the tridiagonal into those of the matrix. The panel is `Vectors` wide.
  template <int Vectors>
  void transform(double* panel) const {
    for (Index i = size_ - 3; i >= 0; --i) reflect<Vectors>(rows_.row(i), i + 1, panel);
  }

 private:
  // Replaces row i, right of the diagonal, with the v whose I - vv' leaves one entry there.
  void make_reflection(Index i) {
    double* const v = rows_.row(i);
    diagonal_[i] = v[i];
    std::fill(v + i / kLanes * kLanes, v + i + 1, 0.0);
    if (i + 1 == size_) return;
    const double head = std::exchange(v[i + 1], 0), tail = dot(v, v, i + 1);
    beside_[i] = head;
    if (!(tail > kTiny * kTiny)) return std::fill(v + i + 1, v + size_, 0.0);
    const double length = std::copysign(std::sqrt(head * head + tail), head);
    beside_[i] = -length;
    v[i + 1] = head + length;
    const double weight = 1 / std::sqrt(length * v[i + 1]);
    for (Index j = i + 1; j < size_; ++j) v[j] *= weight;
  }

  // Of rows that are 0 from the start of the vector that holds `first`, up to it.
  double dot(const double* a, const double* b, Index first) const {
    Vec sum{};
    for (Index j = first / kLanes * kLanes; j < size_; j += kLanes)
      sum = multiply_add(load(a + j), load(b + j), sum);
    return sum_of(sum);
  }

  // Rows [top, top + kRows), but for those above `first`, which hold reflections.
  void update_rows(Index top, Index first, const double* v, const double* w, const double* u,
                   double* p) {
    const Index size = size_, stride = rows_.stride();
    double* const corner = rows_.row(top);
    Vec vs[kRows], ws[kRows], us[kRows], sums[kRows];
    const Index left = top / kLanes * kLanes;
    const Vec columns = lane_numbers<Vec>() + double(left);
    Vec down = load(p + left);
    FASTMVA_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const Index i = top + r;
      const bool is_live = i >= first;
      vs[r] = splat(is_live ? -v[i] : 0), ws[r] = splat(is_live ? -w[i] : 0);
      us[r] = splat(is_live ? u[i] : 0);
      double* const at = corner + r * stride + left;
      const Vec changed =
          multiply_add(vs[r], load(w + left), multiply_add(ws[r], load(v + left), load(at)));
      const Vec entries = select(columns < double(i), Vec{}, changed);
      store(at, entries);
      sums[r] = entries * load(u + left);
      down = multiply_add(select(columns > double(i), entries, Vec{}), us[r], down);
    }
    store(p + left, down);
    for (Index j = left + kLanes; j < size; j += kLanes) {
      const Vec vj = load(v + j), wj = load(w + j), uj = load(u + j);
      down = load(p + j);
      FASTMVA_UNROLL
      for (int r = 0; r < kRows; ++r) {
        double* const at = corner + r * stride + j;
        const Vec entries = multiply_add(vs[r], wj, multiply_add(ws[r], vj, load(at)));
        store(at, entries);
        sums[r] = multiply_add(entries, uj, sums[r]);
        down = multiply_add(entries, us[r], down);
      }
      store(p + j, down);
    }
    FASTMVA_UNROLL
    for (int r = 0; r < kRows; ++r) p[top + r] += top + r >= first ? sum_of(sums[r]) : 0;
  }

  template <int Vectors>
  void reflect(const double* normal, Index first, double* panel) const {
    const Index size = size_;
    Vec along[Vectors] = {};
    for (Index i = first; i < size; ++i) {
      FASTMVA_UNROLL
      for (int v = 0; v < Vectors; ++v)
        along[v] =
            multiply_add(splat(-normal[i]), load(panel + (i * Vectors + v) * kLanes), along[v]);
    }
    for (Index i = first; i < size; ++i) {
      const Vec entry = splat(normal[i]);
      FASTMVA_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        double* const at = panel + (i * Vectors + v) * kLanes;
        store(at, multiply_add(entry, along[v], load(at)));
      }
    }
  }

  Index size_;
  Padded rows_;
  std::vector<double> diagonal_, beside_;
};

}  // namespace

double power_of_two_near_largest(const Table& matrix) {
  const Index count = matrix.rows * matrix.columns;
  Vec largest{};
  for (Index k = 0; k < count; k += kLanes)
    largest = max(abs(load_first(matrix.values + k, count - k)), largest);
  return std::ldexp(1.0, std::ilogb(std::clamp(max_of(largest), 1e-300, 1e300)));
}

void eigenpairs(const Host& host, const Table& matrix, Index k, double* values, double* vectors) {
  constexpr int kMostVectors = 4;
  const Index size = matrix.rows;
  const double cycles = 3.0 * size * size * divide_up(k, kLanes);
  Team team(host, cycles);
  const double unit = power_of_two_near_largest(matrix);
  Reduction reduction(matrix, 1 / unit);
  Tridiagonal tridiagonal = reduction.run(team);
  const std::vector<Index> places = tridiagonal.solve(k, team);
  for (Index j = 0; j < k; ++j) values[j] = tridiagonal.value(places[j]) * unit;

  team.run_ranges(k, kMostVectors * kLanes, cycles, [&](Index first, Index last, int) {
    const bool is_narrow = last - first <= kLanes;
    const Index width = is_narrow ? kLanes : kMostVectors * kLanes;
    Buffer<double> panel(size * width);
    std::fill_n(panel.data(), size * width, 0.0);
    for (Index j = first; j < last; ++j) panel[places[j] * width + j - first] = 1;
    if (is_narrow) {
      tridiagonal.transform<1>(panel.data());
      reduction.transform<1>(panel.data());
    } else {
      tridiagonal.transform<kMostVectors>(panel.data());
      reduction.transform<kMostVectors>(panel.data());
    }
    for (Index i = 0; i < size; ++i)
      std::copy_n(&panel[i * width], last - first, vectors + i * k + first);
  });
}

}  // namespace fastmva::ordination
