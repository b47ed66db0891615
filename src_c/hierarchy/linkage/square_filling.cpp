// The ways to fill a SquareMatrix.
#include <numeric>

#include "distance/real_metrics.h"
#include "hierarchy/linkage/square_matrix.h"
#include "hierarchy/plain.h"

namespace fastmva {

namespace {

// Up to this many plain rows, or their entries, are read in less time than a source would take.
constexpr Index kMostPlainItems = 400;

}  // namespace

// Rows are an odd number of cache lines long, so that a column spreads over the cache's sets.
SquareMatrix::SquareMatrix(Index count, const Rule& rule)
    : rule_(rule),
      count_(count),
      stride_(round_up(count_, 8) | 8),
      storage_(count_ > kHandful ? Buffer<double>(round_up(count_, kLanes) * stride_ + kScanStep)
                                 : Buffer<double>()),
      values_(count_ > kHandful ? storage_.data() : handful_),
      live_count_(count_) {
  std::iota(live_, live_ + round_up(count_, kLanes), 0);
  std::iota(places_, places_ + count_, 0);
  std::fill_n(std::fill_n(births_, count_, 0.0), kScanStep, kInfinity);
  std::fill_n(sizes_, count_ + kLanes, 1.0);
}

bool SquareMatrix::is_plain(const SourceSpec& spec) {
  const Matrix& matrix = spec.matrix;
  if (size_of(spec) > kMostPlainItems) return false;
  if (matrix.values)
    return !matrix.is_float32 && !matrix.is_square &&
           is_moderate({static_cast<const double*>(matrix.values), 1, pairs_among(matrix.size)});
  return is_plain_table(spec);
}

SquareMatrix::SquareMatrix(const SourceSpec& plain, const Rule& rule)
    : SquareMatrix(size_of(plain), rule) {
  plain.matrix.values ? copy(static_cast<const double*>(plain.matrix.values))
                      : measure(plain.table);
}

SquareMatrix::SquareMatrix(const Source& source, const std::vector<double>& sizes, Job& job)
    : SquareMatrix(source.size(), job.rule) {
  std::copy(sizes.begin(), sizes.end(), sizes_);
  constexpr Index kBand = 24;
  Index items[kMostItems];
  std::iota(items, items + count_, 0);
  Tile tile;
  EntryCheck check;
  for (Index top = 0; top < count_; top += kBand) {
    const Items band(items + top, min(kBand, count_ - top));
    for_each_tile(source, band, tile, [&](Items rows, Index left, Index right) {
      for (Index r = 0; r < rows.size(); ++r)
        copy_run(tile.row(r), rows[r], max(left, rows[r] + 1), right, false, check);
    });
  }
  job.admit(check.verdict());
  mirror();
}

void SquareMatrix::copy(const double* condensed) {
  EntryCheck check;
  for (Index i = 0; i < count_; ++i)
    copy_run(condensed + condensed_row(count_, i), i, i + 1, count_, rule_.on_squares, check);
  check.verdict();
  mirror();
}

FASTMVA_INLINE void SquareMatrix::copy_run(const double* from, Index i, Index left, Index right,
                                           bool squares, EntryCheck& check) {
  for (Index j = left; j < right; j += kLanes) {
    const Vec entries = load_first(from + j, right - j);
    check.add(entries);
    store_first(row(i) + j, right - j, squares ? entries * entries : entries);
  }
}

void SquareMatrix::mirror() {
  for (Index top = 0; top < count_; top += kLanes) {
    Vec square[kLanes];
    FASTMVA_UNROLL
    for (int k = 0; k < kLanes; ++k) square[k] = load(row(top + k) + top);
    transpose(square);
    FASTMVA_UNROLL
    for (int k = 0; k < kLanes; ++k) {
      const IntVec lanes = lane_numbers<IntVec>();
      const Vec entries = select(lanes < std::int64_t{k}, square[k], load(row(top + k) + top));
      store(row(top + k) + top, select(lanes == std::int64_t{k}, splat(kInfinity), entries));
    }
    for (Index left = top + kLanes; left < count_; left += kLanes)
      transpose(row(top) + left, stride_, row(left) + top, stride_);
  }
}

void SquareMatrix::measure(const Table& table) {
  alignas(64) double panel[kMostPlainColumns * kLanes];
  for (Index left = 0; left < count_; left += kLanes) {
    const auto row_at = [&](Index k) { return table.row(min(left + k, count_ - 1)); };
    if (sum_of(pack_panel(row_at, count_ - left, table.columns, panel)) != 0) throw InvalidEntry();
    for (Index top = 0; top <= left; top += kLanes) {
      Vec square[kLanes]{};
      const double* rows[kLanes];
      FASTMVA_UNROLL
      for (int r = 0; r < kLanes; ++r) rows[r] = row_at(top - left + r);
      for (Index k = 0; k < table.columns; ++k) {
        FASTMVA_UNROLL
        for (int r = 0; r < kLanes; ++r)
          square[r] = SquaredEuclidean().add(square[r], splat(rows[r][k]), load(panel + k * kLanes),
                                             Unweighted());
      }
      FASTMVA_UNROLL
      for (int r = 0; r < kLanes; ++r) {
        if (!rule_.on_squares) square[r] = sqrt(square[r]);
        store(row(top + r) + left,
              select(lane_numbers<IntVec>() == top + r - left, splat(kInfinity), square[r]));
      }
      if (top < left) transpose(row(top) + left, stride_, row(left) + top, stride_);
    }
  }
}

}  // namespace fastmva
