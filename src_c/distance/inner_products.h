// Squared Euclidean distances as |x|^2 + |y|^2 - 2 x.y: a third of the arithmetic of differences.
//
// Rows are first shifted by a central value taken from the data, so integers stay exact. The error
// of a sum of n products is at most n u (|x|^2 + |y|^2), u being the unit roundoff (Higham 2002,
// "Accuracy and Stability of Numerical Algorithms", section 3.1). Pairs for which that is too much
// are left to the caller. In double the others are within 1e-12; in float they are lower bounds.
#pragma once

#include "distance/source.h"

namespace fastmva {

// A row of a table, plus an offset that may be null.
struct Point {
  const double *row, *offset;
};

// The rows of a table, or points within their hull.
struct Points {
  Table table;
  const Point* chosen;
  Index count;
  const double* factors;  // that stretch the columns, or null

  Points(const Table& table) : Points(table, nullptr, table.rows, nullptr) {}
  Points(const Table& table, const Point* chosen, Index count, const double* factors)
      : table(table), chosen(chosen), count(count), factors(factors) {}
  Point operator[](Index i) const { return chosen ? chosen[i] : Point{table.row(i), nullptr}; }
};

// The largest stretched difference, in any column, between a row and `centre`.
double farthest_from(const double* centre, const Table& table, const double* factors);

template <class T>
class InnerProducts {
  using V = Vector<T>;
  static constexpr bool kIsScreen = std::is_same_v<T, float>;
  static constexpr int kRows = 6, kVectors = kRegisters / 8, kWidth = kVectors * kLanesOf<T>;
  // Sums restart after this many columns, which keeps the bound on their error low.
  static constexpr Index kDepth = 256;

 public:
  // A screen is of one table: `a` lies within the hull of `b`'s.
  InnerProducts(const Points& a, const Points& b, Team& team);

  // Fills the tile with finish(Vec squared, r, column), and then calls mend(r, column) for each
  // entry that was lost to cancellation.
  template <class Finish, class Mend>
  void read(Items rows, Index left, Index right, Tile& tile, Finish finish, Mend mend) const {
    const Index count = round_up(rows.size(), kRows);
    tile.make_room(count, left, right);
    T* shifted = tile.scratch<T>(count * (columns_ + 1));
    T* norms = shifted + count * columns_;
    for (Index r = 0; r < count; ++r)
      norms[r] = shift(a_[rows[min(r, rows.size() - 1)]], shifted + r * columns_);

    for (Index column = left; column < right; column += kWidth) {
      const std::uint64_t in_range = ~std::uint64_t{0} >> max<Index>(0, 64 - (right - column));
      for (Index first = 0; first < count; first += kRows) {
        V products[kRows * kVectors];
        multiply<kRows>(shifted + first * columns_, column, first * kWidth / count, products);
        std::uint64_t lost[kRows], any_lost = 0;
        FASTMVA_UNROLL
        for (int r = 0; r < kRows; ++r) {
          const auto finish_row = [&](Vec squared, Index j) {
            store(tile.own_row(first + r) + j, finish(squared, min(first + r, rows.size() - 1), j));
          };
          any_lost |= lost[r] =
              expand(products + r * kVectors, norms[first + r], column, finish_row);
        }
        for (Index r = first; any_lost && r < min(first + kRows, rows.size()); ++r)
          for_each_bit(lost[r - first] & in_range, [&](int lane) { mend(r, column + lane); });
      }
    }
  }

  // Writes the point as it is multiplied, and returns its squared norm.
  T shift(Point point, T* shifted) const;

  // One shifted point against whole panels: calls use(Vec squared, column), and mends nothing.
  template <class Use>
  void read_row(const T* shifted, T norm, Index left, Index right, Use use) const {
    for (Index column = left; column < right; column += kWidth) {
      V products[kVectors];
      multiply<1>(shifted, column, 0, products);
      expand(products, norm, column, use);
    }
  }

  // Puts another point in a column. `scratch` has room for it.
  void replace(Index column, Point point, T* scratch) {
    norms_[column] = shift(point, scratch);
    T* lane = &panels_[column / kWidth * kWidth * columns_ + column % kWidth];
    for (Index k = 0; k < columns_; ++k) lane[k * kWidth] = scratch[k];
  }

 private:
  // Each call also prefetches its share of the next panel, which starts at `ahead` of kWidth.
  template <int Rows>
  FASTMVA_INLINE void multiply(const T* rows, Index column, Index ahead, V* products) const {
    const T* panel = &panels_[column * columns_];
    const T* next = panel + (kWidth + ahead) * columns_;
    for (Index start = 0; start < columns_; start += kDepth) {
      V sums[Rows * kVectors] = {};
      for (Index k = start; k < min(columns_, start + kDepth); ++k) {
        if (Rows > 1) prefetch(next + k * divide_up(kWidth * kRows, Tile::kMaxRows));
        FASTMVA_UNROLL
        for (int s = 0; s < Rows * kVectors; ++s) {
          const V right = load(panel + k * kWidth + s % kVectors * kLanesOf<T>);
          sums[s] = multiply_add(splat(rows[s / kVectors * columns_ + k]), right, sums[s]);
        }
      }
      FASTMVA_UNROLL
      for (int s = 0; s < Rows * kVectors; ++s)
        products[s] = start ? products[s] + sums[s] : sums[s];
    }
  }

  // Turns one row's products into squared distances, and returns a bit for each that is lost.
  template <class Use>
  FASTMVA_INLINE std::uint64_t expand(const V* products, T norm, Index column, Use use) const {
    std::uint64_t lost = 0;
    FASTMVA_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      const Index j = column + v * kLanesOf<T>;
      const V norms = norm + load(&norms_[j]);
      const V squared = multiply_add(splat(T(-2)), products[v], norms);
      lost |= std::uint64_t{lanes_below(squared, trusted_share_ * norms)} << v * kLanesOf<T>;
      if constexpr (kIsScreen) {
        Vector<float, kLanes> halves[2];
        std::memcpy(halves, &squared, sizeof squared);
        use(max(convert<double>(halves[0]) * unscale_, Vec{}), j);
        use(max(convert<double>(halves[1]) * unscale_, Vec{}), j + kLanes);
      } else {
        use(squared, j);
      }
    }
    return lost;
  }

  Points a_;
  Index columns_;
  std::vector<double> centre_, factors_;
  double unscale_ = 1;  // a screen is scaled into the range of float
  double slack_ = 0;    // a screen's norms are low by this share
  T trusted_share_;     // of the norms: a squared distance below it is lost
  Buffer<T> panels_, norms_;
};

}  // namespace fastmva
