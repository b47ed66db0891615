#include "distance/mahalanobis.h"

#include "distance/centre.h"
#include "distance/euclidean.h"
#include "distance/real_metrics.h"
#include "distance/row_forms.h"

namespace fastmva {

namespace {

// For each column, this much of a unit diagonal may be rounding.
constexpr double kNoise = 8 * std::numeric_limits<double>::epsilon();

FASTMVA_INLINE void add_multiple(double* to, double factor, const double* row, Index count) {
  for (Index k = 0; k < count; k += kLanes) {
    const Index rest = count - k;
    store_first(to + k, rest,
                multiply_add(splat(factor), load_first(row + k, rest), load_first(to + k, rest)));
  }
}

FASTMVA_INLINE double dot(const double* x, const double* y, Index count) {
  Vec sum{};
  for (Index k = 0; k < count; k += kLanes)
    sum = multiply_add(load_first(x + k, count - k), load_first(y + k, count - k), sum);
  return sum_of(sum);
}

bool is_in_range(double square) { return square > 0x1p-600 && square < kInfinity; }

// This may rescale `x`.
double length(double* x, Index count) {
  const double square = dot(x, x, count);
  if (is_in_range(square)) return std::sqrt(square);
  const double scale = square < 1 ? 0x1p700 : 0x1p-700;
  for (Index k = 0; k < count; ++k) x[k] *= scale;
  return std::sqrt(dot(x, x, count)) / scale;
}

// The distance on the columns that both rows have is the least that any values in the others would
// give. That is what is left of the difference once those rows of the root are projected out.
class Mahalanobis final : public Measure {
 public:
  Mahalanobis(const MetricSpec& spec, const Table& a, const Table& b)
      : sparse_(spec.sparse),
        root_(spec.root),
        columns_(sparse_ ? sparse_->columns : a.columns),
        items_(min<Index>(kWidth, b.rows)),
        origin_(central_values(a.values, a.rows, a.columns)) {}

  double cycles() const override { return 20 + columns_ * (1 + columns_ / 100.0); }

  void rows_with_panels(Span<const double*> rows, const double* panels, double* const* out,
                        Index column, double*) const override {
    Rows whitened(kWidth + 1, columns_);
    for (Index k = 0; k < items_; ++k)
      read(panels + k / kLanes * kLanes * (sparse_ ? 1 : columns_) + k % kLanes, kLanes, whitened,
           k);
    for (Index r = 0; r < rows.size(); ++r) {
      read(rows[r], 1, whitened, kWidth);
      for (Index k = 0; k < kWidth; ++k)
        out[r][column + k] = k < items_ ? between(whitened, kWidth, k) : 0;
    }
  }

  void panel_with_panel(const double* a, const double* b, double* out, double*) const override {
    Rows whitened(2, columns_);
    for (int lane = 0; lane < kLanes; ++lane) {
      read(a + lane, kLanes, whitened, 0);
      read(b + lane, kLanes, whitened, 1);
      out[lane] = between(whitened, 0, 1);
    }
  }

 private:
  struct Rows {
    Rows(Index count, Index columns) : values(count * columns) {}

    Buffer<double> values;
    std::vector<Index> gaps[kWidth + 1], gaps_of_pair;
    Buffer<double> basis;
  };

  void read(const double* cells, Index stride, Rows& rows, Index place) const {
    double* out = &rows.values[place * columns_];
    std::fill_n(out, columns_, 0.0);
    rows.gaps[place].clear();
    const auto add = [&](Index k, double value) {
      std::isnan(value) ? rows.gaps[place].push_back(k)
                        : add_multiple(out, value, root_ + k * columns_, columns_);
    };
    if (sparse_) return sparse_->for_each_value(static_cast<Index>(*cells), add);
    for (Index k = 0; k < columns_; ++k)
      add(k, cells[k * stride] - (std::isnan(origin_[k]) ? 0 : origin_[k]));
  }

  double between(Rows& rows, Index i, Index j) const {
    const double *x = &rows.values[i * columns_], *y = &rows.values[j * columns_];
    if (rows.gaps[i].empty() && rows.gaps[j].empty())
      if (const double square = squared_distance(x, y, columns_); is_in_range(square))
        return std::sqrt(square);
    std::vector<Index>& gaps = rows.gaps_of_pair;
    gaps.clear();
    std::set_union(rows.gaps[i].begin(), rows.gaps[i].end(), rows.gaps[j].begin(),
                   rows.gaps[j].end(), std::back_inserter(gaps));
    const Index count = gaps.size();
    if (count == columns_) return kNaN;

    // Modified Gram-Schmidt, with the difference as the last vector.
    double* basis = rows.basis.reserve((count + 1) * columns_);
    double* difference = basis + count * columns_;
    for (Index g = 0; g < count; ++g)
      std::copy_n(root_ + gaps[g] * columns_, columns_, basis + g * columns_);
    std::transform(x, x + columns_, y, difference, std::minus<>());
    for (Index g = 0; g < count; ++g) {
      const double *axis = basis + g * columns_, *given = root_ + gaps[g] * columns_;
      const double square = dot(axis, axis, columns_);
      if (!(square > kNoise * kNoise * columns_ * columns_ * dot(given, given, columns_))) continue;
      for (double* later = basis + (g + 1) * columns_; later <= difference; later += columns_)
        add_multiple(later, -dot(later, axis, columns_) / square, axis, columns_);
    }
    return length(difference, columns_) * std::sqrt(double(columns_) / (columns_ - count));
  }

  const SparseRows* sparse_;
  const double* root_;
  Index columns_, items_;  // the most that one call measures
  std::vector<double> origin_;
};

// Cholesky's method with pivoting (Higham 2002, "Accuracy and Stability of Numerical Algorithms",
// section 10.3), in the given units. The same row operations on an identity give the inverse.
template <class VarianceOf>
bool find_root(const double* matrix, Index size, bool inverts, VarianceOf variance_of, double* root,
               Team& team) {
  const Index width = inverts ? 2 * size : size;
  std::vector<double> work(size * width + size);
  double* units = &work[size * width];
  const auto row = [&](Index i) { return &work[i * width]; };
  for (Index i = 0; i < size; ++i) units[i] = variance_of(i) ? std::sqrt(variance_of(i)) : 1;
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < size; ++j)
      row(i)[j] = (matrix[i * size + j] / 2 + matrix[j * size + i] / 2) / units[i] / units[j];
    if (inverts) row(i)[size + i] = 1;
  }

  std::fill_n(root, size * size, 0.0);
  std::vector<Index> left = index_range(0, size);
  double trace_of_inverse = 0;
  for (Index k = 0; k < size; ++k) {
    if (size > 100) team.checkpoint();
    const auto is_lower = [&](Index i, Index j) { return row(i)[i] < row(j)[j]; };
    const auto chosen = std::max_element(left.begin(), left.end(), is_lower);
    const double *pivot_row = row(*chosen), pivot = pivot_row[*chosen];
    if (!(pivot > kNoise * size)) break;
    const double scale = 1 / std::sqrt(pivot);
    if (inverts) {
      for (Index j = 0; j < size; ++j) root[j * size + k] = pivot_row[size + j] * scale / units[j];
      trace_of_inverse += dot(pivot_row + size, pivot_row + size, size) / pivot;
    } else {
      for (const Index j : left) root[j * size + k] = pivot_row[j] * scale * units[j];
    }
    left.erase(chosen);
    for (const Index i : left) add_multiple(row(i), -pivot_row[i] / pivot, pivot_row, width);
  }

  if (inverts) return left.empty() && trace_of_inverse * kNoise * size < 1;
  // An inverse brings rounding of its own.
  for (const Index i : left)
    for (const Index j : left)
      if (!(std::abs(row(i)[j]) <= 1000 * kNoise * size)) return false;
  return is_finite({root, size, size});
}

}  // namespace

bool matrix_root(const Host& host, const double* matrix, Index size, bool inverts, double* root) {
  if (!is_finite({matrix, size, size})) return false;
  Team team(host, 0);
  const auto diagonal = [&](Index i) { return std::abs(matrix[i * size + i]); };
  if (find_root(matrix, size, inverts, diagonal, root, team)) return true;
  if (inverts) return false;
  // A pseudo-inverse may have rows of pure rounding, which units of their own would magnify.
  double largest = 0;
  for (Index i = 0; i < size; ++i) largest = max(largest, diagonal(i));
  return find_root(matrix, size, false, [&](Index) { return largest; }, root, team);
}

void whiten(const Host& host, const Table& table, const double* origins, const double* root,
            double* out) {
  constexpr Index kRows = 8;
  const Index columns = table.columns;
  const double cycles = table.rows * columns * (1 + double(columns) / kLanes / 2);
  Team team(host, cycles);
  PerWorker<Buffer<double>> buffers(team, kRows * columns + kLanes);
  const Index step = round_up(1 + (1 << 18) / (columns * columns), kRows);
  team.run_ranges(table.rows, step, cycles, [&](Index first, Index last, int worker) {
    double* moved = buffers[worker].data();
    for (; first < last; first += kRows) {
      const Index count = min(kRows, last - first);
      for (Index r = 0; r < kRows; ++r)
        for (Index k = 0; k < columns; k += kLanes)
          store(moved + r * columns + k,
                load_first(table.row(first + min(r, count - 1)) + k, columns - k) -
                    load_first(origins + k, columns - k));
      for (Index j = 0; j < columns; j += kLanes) {
        Vec sums[kRows] = {};
        for (Index k = 0; k < columns; ++k) {
          const Vec factors = load_first(root + k * columns + j, columns - j);
          FASTMVA_UNROLL
          for (Index r = 0; r < kRows; ++r)
            sums[r] = multiply_add(splat(moved[r * columns + k]), factors, sums[r]);
        }
        FASTMVA_UNROLL
        for (Index r = 0; r < kRows; ++r)
          if (r < count) store_first(out + (first + r) * columns + j, columns - j, sums[r]);
      }
    }
  });
}

std::unique_ptr<Measure> make_mahalanobis_measure(const MetricSpec& spec, const Table& a,
                                                  const Table& b) {
  return std::make_unique<Mahalanobis>(spec, a, b);
}

}  // namespace fastmva
