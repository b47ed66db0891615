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
  // Other points within the same hull.
  Points with(const std::vector<Point>& others) const {
    return {table, others.data(), static_cast<Index>(others.size()), factors};
  }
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
  // A tile's rows and one panel stay in the second cache over this many columns.
  static constexpr Index kSlice = 3 * kDepth * sizeof(double) / sizeof(T);
  static constexpr Index kSiftedWidth = 256;  // that of the sources' tiles

 public:
  // A screen is of one table: `a` lies within the hull of `b`'s.
  InnerProducts(const Points& a, const Points& b, Team& team);

  // Fills the tile with finish(Vec squared, r, column), and then calls mend(r, column) for each
  // entry that was lost to cancellation.
  template <class Finish, class Mend>
  void read(Items rows, Index left, Index right, Tile& tile, Finish finish, Mend mend) const {
    tile.make_room(round_up(rows.size(), kRows), left, right);
    for_each_block(
        rows, left, right, tile, [&](const V* products, const T* norms, Index first, Index column) {
          std::uint64_t lost[kRows], any_lost = 0;
          FASTMVA_UNROLL
          for (int r = 0; r < kRows; ++r) {
            const auto finish_row = [&](Vec squared, Index j) {
              store(tile.own_row(first + r) + j,
                    finish(squared, min(first + r, rows.size() - 1), j));
            };
            any_lost |= lost[r] = expand(products + r * kVectors, norms[r], column, finish_row);
          }
          for (Index r = first; any_lost && r < min(first + kRows, rows.size()); ++r)
            for_each_bit(lost[r - first] & lanes_before(right - column),
                         [&](int lane) { mend(r, column + lane); });
        });
  }

  // A pair is a hit if its squared distance is below
  //   max(radius_i, radius_j) (factor_i + factor_j) - (offset_i + offset_j).
  struct Reach {
    double radius, factor = 0.5, offset = 0;
  };

  // Calls hit(i, j, squared) for the hits right of the diagonal and a few more, which spares a
  // screen the writing of a tile. `squared` is negative if it was lost to cancellation.
  template <class ReachOf, class Hit>
  void sift(Items rows, Index left, Index right, Tile& tile, ReachOf reach_of, Hit hit) const {
    struct {
      T radii[kSiftedWidth], factors[kSiftedWidth], offsets[kSiftedWidth];
      void set(Index k, Reach reach, double scale) {
        radii[k] = T(min(reach.radius * scale * (1 + 0x1p-18) + 0x1p-60, 0x1p120));
        factors[k] = T(reach.factor), offsets[k] = T(reach.offset * scale * (1 - 0x1p-18));
      }
    } own, other;
    const double scale = 1 / unscale_;
    for (Index r = 0; r < round_up(rows.size(), kRows); ++r)
      own.set(r, reach_of(rows[min(r, rows.size() - 1)]), scale);
    for (Index j = left; j < round_up(right, kWidth); ++j)
      other.set(j - left, reach_of(min(j, right - 1)), scale);

    for_each_block(
        rows, left, right, tile, [&](const V* products, const T* norms, Index first, Index column) {
          T squares[kRows][kWidth];
          std::uint64_t hits[kRows] = {}, any_hit = 0;
          FASTMVA_UNROLL
          for (int s = 0; s < kRows * kVectors; ++s) {
            const Index r = s / kVectors, lane = s % kVectors * kLanesOf<T>,
                        k = column - left + lane;
            const V squared =
                multiply_add(splat(T(-2)), products[s], norms[r] + load(&norms_[column + lane]));
            const V limit = multiply_add(max(splat(own.radii[first + r]), load(other.radii + k)),
                                         own.factors[first + r] + load(other.factors + k),
                                         -(own.offsets[first + r] + load(other.offsets + k)));
            store(&squares[r][lane], squared);
            any_hit |= hits[r] |= std::uint64_t{lanes_below(squared, limit)} << lane;
          }
          for (Index r = 0; any_hit && r < min<Index>(kRows, rows.size() - first); ++r) {
            const Index i = rows[first + r];
            for_each_bit(
                hits[r] & lanes_before(right - column) & ~lanes_before(i + 1 - column),
                [&](int lane) {
                  const bool is_lost =
                      squares[r][lane] < trusted_share_ * (norms[r] + norms_[column + lane]);
                  hit(i, column + lane, is_lost ? -1 : max(squares[r][lane] * unscale_, 0.0));
                });
          }
        });
  }

  // Writes the point as it is multiplied, in whole vectors, and returns its squared norm.
  T shift(Point point, T* shifted) const;

  // One shifted point against whole panels: calls use(Vec squared, column), and mends nothing.
  template <class Use>
  void read_row(const T* shifted, T norm, Index left, Index right, Use use) const {
    for (Index column = left; column < right; column += kWidth) {
      V products[kVectors];
      multiply<1>(shifted, column, 0, columns_, 0, products);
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
  static std::uint64_t lanes_before(Index count) {
    return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << max<Index>(count, 0)) - 1;
  }

  // Calls use(products, norms, first, column) for kRows rows from `first`, and kWidth columns.
  template <class Use>
  FASTMVA_INLINE void for_each_block(Items rows, Index left, Index right, Tile& tile,
                                     Use use) const {
    const Index count = round_up(rows.size(), kRows);
    const Index unfinished = columns_ > kSlice ? count * round_up(right - left, kWidth) : 0;
    T* parts = tile.scratch<T>(unfinished + count * columns_ + kLanes);
    T *shifted = parts + unfinished, norms[Tile::kMaxRows];
    for (Index r = 0; r < count; ++r)
      norms[r] = shift(a_[rows[min(r, rows.size() - 1)]], shifted + r * columns_);
    for (Index from = 0; from < columns_; from += kSlice) {
      const Index to = min(columns_, from + kSlice);
      T* part = parts;
      for (Index column = left; column < right; column += kWidth)
        for (Index first = 0; first < count; first += kRows, part += kRows * kWidth) {
          if (tile.is_upper && column + kWidth <= rows[first]) break;
          V products[kRows * kVectors];
          if (from > 0) std::memcpy(products, part, sizeof products);
          multiply<kRows>(shifted + first * columns_, column, from, to,
                          first * kWidth / Tile::kMaxRows, products);
          if (to < columns_) {
            std::memcpy(part, products, sizeof products);
          } else {
            use(products, norms + first, first, column);
          }
        }
    }
  }

  // Adds the terms of columns [from, to). Each call also prefetches its share of the next panel,
  // which starts at `ahead` of kWidth.
  template <int Rows>
  FASTMVA_INLINE void multiply(const T* rows, Index column, Index from, Index to, Index ahead,
                               V* products) const {
    constexpr Index kShare = divide_up(kWidth * kRows, Tile::kMaxRows);
    const T* panel = &panels_[column * columns_];
    const T* next = panel + kWidth * (columns_ + from) + ahead * (to - from) - from * kShare;
    for (Index start = from; start < to; start += kDepth) {
      V sums[Rows * kVectors] = {};
      for (Index k = start; k < min(to, start + kDepth); ++k) {
        if (Rows > 1) prefetch(next + k * kShare);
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
