// Householder's reduction and the QR algorithm with Wilkinson's shift (Golub and Van Loan
// 2013, section 8.3). The reflections and rotations are recorded and then applied, last first, to
// unit vectors, so that only the wanted eigenvectors are paid for, and threads can share them.
// Small eigenvalues keep their digits if the large entries come first.
#include "ordination/eigenpairs.h"

#include "ordination/stripes.h"

namespace fastmva::ordination {

namespace {

constexpr double kRounding = std::numeric_limits<double>::epsilon() / 2;
// Beside a largest entry of about 1, anything less is 0. Its square does not underflow.
constexpr double kTiny = 1e-100;
constexpr int kPatience = 30;
constexpr int kRows = kLanes == 8 ? 4 : 2;  // their diagonal entries lie in one vector

struct Rotation {
  double cosine, sine;
};

// One QR step, which rotated each pair of neighbours in rows [first, last].
struct Sweep {
  Index first, last;
};

class Solver {
 public:
  Solver(const Table& matrix, Team& team)
      : size_(matrix.rows), rows_(size_, size_), diagonal_(size_), beside_(size_), team_(team) {
    Vec largest{};
    for (Index i = 0; i < size_; ++i)
      for (Index j = i; j < size_; j += kLanes)
        largest = max(abs(load_first(matrix.row(i) + j, size_ - j)), largest);
    unit_ = std::ldexp(1.0, std::ilogb(std::clamp(max_of(largest), 1e-300, 1e300)));
    const double weight = 1 / unit_;
    for (Index i = 0; i < size_; ++i)
      for (Index j = i; j < size_; ++j) rows_.row(i)[j] = matrix.row(i)[j] * weight;
    tridiagonalise();
    diagonalise();
  }

  double value(Index i) const { return diagonal_[i] * unit_; }

  // Turns unit columns into eigenvectors. The panel is `Vectors` wide.
  template <int Vectors>
  void transform(double* panel) const {
    undo_rotations<Vectors>(panel);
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

  // A pass over the upper triangle both applies one reflection, as A -= vw' + wv', and finds the
  // product p = Au that the next one needs.
  void tridiagonalise() {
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
      if (i % 16 == 15) team_.checkpoint();
    }
  }

  // Rows [top, top + kRows), but for those above `first`, which hold reflections.
  void update_rows(Index top, Index first, const double* v, const double* w, const double* u,
                   double* p) {
    const Index size = size_, stride = rows_.stride();
    double* const corner = rows_.row(top);
    Vec vs[kRows], ws[kRows], us[kRows], sums[kRows];
    const Index left = top / kLanes * kLanes;
    const Vec columns = lanewise<Vec>([](int lane) { return lane; }) + double(left);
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

  void diagonalise() {
    rotations_.reserve(size_ * (size_ + 8));
    int tries = 0;
    for (Index last = size_ - 1; last > 0;) {
      // If an eigenvalue is slow to come, rounding beside the largest entry is good enough.
      const double floor = tries < kPatience ? kTiny : kRounding * tries;
      const auto is_joined = [&](Index i) {
        const double scale = std::abs(diagonal_[i]) + std::abs(diagonal_[i + 1]);
        return std::abs(beside_[i]) > max(floor, kRounding * scale);
      };
      Index first = last;
      while (first > 0 && is_joined(first - 1)) --first;
      if (first > 0) beside_[first - 1] = 0;
      if (first == last) {
        --last, tries = 0;
        if (last % 64 == 63) team_.checkpoint();
      } else {
        sweep(first, last), ++tries;
      }
    }
  }

  void sweep(Index first, Index last) {
    double *const d = diagonal_.data(), *const e = beside_.data();
    const double gap = (d[last - 1] - d[last]) / 2, square = e[last - 1] * e[last - 1];
    const double shift =
        d[last] - square / (gap + std::copysign(std::sqrt(gap * gap + square), gap));
    sweeps_.push_back({first, last});
    rotations_.resize(rotations_.size() + last - first);
    Rotation* rotation = rotations_.data() + rotations_.size() - (last - first);
    // In the form whose steps wait least for each other (Parlett 1998, chapter 8).
    double pivot = d[first] - shift, gamma = pivot, cosine = 1, sine = 0;
    for (Index i = first; i < last; ++i) {
      const double beside = e[i], next = d[i + 1] - shift;
      const double length = std::sqrt(pivot * pivot + beside * beside), inverse = 1 / length;
      if (i > first) e[i - 1] = sine * length;
      const double old_gamma = gamma, scaled_pivot = pivot * next - cosine * beside * beside;
      cosine = pivot * inverse, sine = beside * inverse;
      *rotation++ = {cosine, sine};
      pivot = scaled_pivot * inverse;
      gamma = cosine * pivot;
      d[i] = old_gamma + (d[i + 1] - gamma);
    }
    e[last - 1] = sine * pivot;
    d[last] = gamma + shift;
  }

  template <int Vectors>
  void undo_rotations(double* panel) const {
    constexpr Index kWidth = Vectors * kLanes;
    const Rotation* rotation = rotations_.data() + rotations_.size();
    for (auto step = sweeps_.rbegin(); step != sweeps_.rend(); ++step) {
      double* row = panel + step->last * kWidth;
      Vec carried[Vectors];
      FASTMVA_UNROLL
      for (int v = 0; v < Vectors; ++v) carried[v] = load(row + v * kLanes);
      for (Index count = step->last - step->first; count > 0; --count, row -= kWidth) {
        --rotation;
        const Vec cosine = splat(rotation->cosine), sine = splat(rotation->sine);
        FASTMVA_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          const Vec above = load(row - kWidth + v * kLanes);
          store(row + v * kLanes, multiply_add(cosine, carried[v], sine * above));
          carried[v] = multiply_add(-sine, carried[v], cosine * above);
        }
      }
      FASTMVA_UNROLL
      for (int v = 0; v < Vectors; ++v) store(row + v * kLanes, carried[v]);
    }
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
  double unit_;
  Padded rows_;
  std::vector<double> diagonal_, beside_;
  std::vector<Rotation> rotations_;
  std::vector<Sweep> sweeps_;
  Team& team_;
};

}  // namespace

void eigenpairs(const Host& host, const Table& matrix, Index k, double* values, double* vectors) {
  constexpr int kMostVectors = 4;
  const Index size = matrix.rows;
  const double cycles = 3.0 * size * size * divide_up(k, kLanes);
  Team team(host, cycles);
  const Solver solver(matrix, team);

  std::vector<std::pair<double, Index>> order(size);
  for (Index i = 0; i < size; ++i) order[i] = {min(-solver.value(i), kInfinity), i};  // NaN last
  std::sort(order.begin(), order.end());
  for (Index j = 0; j < k; ++j) values[j] = solver.value(order[j].second);

  team.run_ranges(k, kMostVectors * kLanes, cycles, [&](Index first, Index last, int) {
    const bool is_narrow = last - first <= kLanes;
    const Index width = is_narrow ? kLanes : kMostVectors * kLanes;
    Buffer<double> panel(size * width);
    std::fill_n(panel.data(), size * width, 0.0);
    for (Index j = first; j < last; ++j) panel[order[j].second * width + j - first] = 1;
    is_narrow ? solver.transform<1>(panel.data()) : solver.transform<kMostVectors>(panel.data());
    for (Index i = 0; i < size; ++i)
      std::copy_n(&panel[i * width], last - first, vectors + i * k + first);
  });
}

}  // namespace fastmva::ordination
