#include "hierarchy/linkage/square_matrix.h"

#include <numeric>

#include "distance/real_metrics.h"
#include "hierarchy/linkage/chain.h"
#include "hierarchy/linkage/closest_pair.h"
#include "hierarchy/spanning/prim.h"

namespace fastmva {

// Rows are an odd number of cache lines long, so that a column spreads over the cache's sets.
SquareMatrix::SquareMatrix(Index count, const Rule& rule)
    : rule_(rule),
      count_(count),
      stride_(round_up(count_, 8) | 8),
      values_(round_up(count_, kLanes) * stride_ + kScanStep),
      live_count_(count_) {
  std::iota(live_, live_ + count_, 0);
  std::iota(places_, places_ + count_, 0);
  std::fill_n(std::fill_n(births_, count_, 0.0), kScanStep, kInfinity);
  std::fill_n(sizes_, count_ + kLanes, 1.0);
}

bool SquareMatrix::is_handful(const SourceSpec& spec) {
  const auto& [matrix, table, metric, is_on_disk] = spec;
  if (size_of(spec) > kHandful) return false;
  if (matrix.values)
    return !matrix.is_float32 && !matrix.is_square &&
           is_moderate({static_cast<const double*>(matrix.values), 1, pairs_among(matrix.size)});
  return table.columns <= kHandful && !metric.weights && !metric.sparse && !metric.root &&
         std::string_view(metric.name) == "euclidean" && is_moderate(table);
}

SquareMatrix::SquareMatrix(const SourceSpec& handful, const Rule& rule)
    : SquareMatrix(size_of(handful), rule) {
  handful.matrix.values ? copy(static_cast<const double*>(handful.matrix.values))
                        : measure(handful.table);
}

void SquareMatrix::copy(const double* condensed) {
  EntryCheck check;
  check.add(condensed, pairs_among(count_));
  check.verdict();
  for (Index i = 0; i < count_; ++i) {
    row(i)[i] = kInfinity;
    for (Index j = i + 1; j < count_; ++j, ++condensed)
      row(i)[j] = row(j)[i] = rule_.on_squares ? *condensed * *condensed : *condensed;
  }
}

void SquareMatrix::measure(const Table& table) {
  alignas(64) double panel[kHandful * kLanes];
  for (Index left = 0; left < count_; left += kLanes) {
    const auto row_at = [&](Index k) { return table.row(left + k); };
    if (sum_of(pack_panel(row_at, count_ - left, table.columns, panel)) != 0) throw InvalidEntry();
    const IntVec items = lane_numbers<IntVec>() + left;
    for (Index i = 0; i < count_; ++i) {
      Vec sum{};
      for (Index k = 0; k < table.columns; ++k)
        sum = SquaredEuclidean().add(sum, splat(table.row(i)[k]), load(panel + k * kLanes),
                                     Unweighted());
      store(row(i) + left,
            select(items == i, splat(kInfinity), rule_.on_squares ? sum : sqrt(sum)));
    }
  }
}

SquareMatrix::SquareMatrix(const Source& source, const std::vector<double>& sizes, const Job& job)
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
        for (Index j = max(left, rows[r] + 1); j < right; j += kLanes) {
          const Vec entries = load_first(tile.row(r) + j, right - j);
          check.add(entries);
          store_first(row(rows[r]) + j, right - j, entries);
        }
    });
  }
  job.admit(check.verdict());

  for (Index top = 0; top < count_; top += kLanes) {
    for (Index i = top; i < min(count_, top + kLanes); ++i) {
      for (Index j = top; j < i; ++j) row(i)[j] = row(j)[i];
      row(i)[i] = kInfinity;
    }
    for (Index left = top + kLanes; left < count_; left += kLanes)
      transpose(row(top) + left, stride_, row(left) + top, stride_);
  }
}

Merges SquareMatrix::merge_all(double limit, Team& team) {
  if (rule_.method == Method::kSingle)
    return prim(count_, count_, [&](Index item, Index, Items) { return row(item); });
  return is_reducible(rule_.method) ? follow_chain(*this, count_, limit, team)
                                    : join_closest_pairs(*this, count_, {}, limit, team);
}

void SquareMatrix::merge(Index a, Index b, double distance) {
  const double* from = row(a);
  double *to = row(b), *column = values_.data() + b;
  const Index count = count_, stride = stride_;
  rule_.with_update(sizes_[a], sizes_[b], distance, [&](auto update) {
    for (Index k = 0; k < count; k += kLanes)
      store(to + k, update(load(from + k), load(to + k), load(sizes_ + k)));
  });
  to[b] = kInfinity;
  sizes_[b] += sizes_[a];
  births_[b] = ++step_;
  retire(a);
  for (Index k = 0; k < live_count_; ++k) column[live_[k] * stride] = to[live_[k]];
}

}  // namespace fastmva
