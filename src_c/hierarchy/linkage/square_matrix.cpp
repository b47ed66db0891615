#include "hierarchy/linkage/square_matrix.h"

#include <numeric>

namespace fastmva {

constexpr double kInside = std::numeric_limits<double>::quiet_NaN();

// Rows are an odd number of cache lines long, so that a column spreads over the cache's sets.
SquareMatrix::SquareMatrix(const Source& source, const std::vector<double>& sizes, const Job& job)
    : rule_(job.rule),
      count_(source.size()),
      stride_(round_up(count_, 8) | 8),
      values_(round_up(count_, kLanes) * stride_ + kScanStep),
      live_count_(count_) {
  std::iota(live_, live_ + count_, 0);
  std::iota(places_, places_ + count_, 0);
  std::fill_n(std::fill_n(births_, count_, 0.0), kScanStep, kInfinity);
  std::fill_n(std::copy(sizes.begin(), sizes.end(), sizes_), kLanes, 1.0);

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

Merges SquareMatrix::spanning_edges() const {
  // How far each item is from the tree, and from which item. NaN marks those that are in it.
  double gaps[kMostItems + kScanStep], anchors[kMostItems + kScanStep];
  std::fill_n(std::fill_n(gaps, count_, kInfinity), kScanStep, kInside);
  std::fill_n(anchors, count_ + kScanStep, 0.0);
  Merges edges(count_ - 1);
  Index newest = 0;
  for (Merge& edge : edges) {
    const Vec from = splat(double(newest)), lanes = lanewise<Vec>([](int lane) { return lane; });
    const double* entries = row(newest);
    for (Index k = 0; k < count_; k += kLanes) {
      const Vec offered = load(entries + k),
                gap = select(lanes + double(k) == from, splat(kInside), load(gaps + k));
      store(anchors + k, select(offered < gap, from, load(anchors + k)));
      store(gaps + k, min(offered, gap));
    }
    const Neighbour near =
        short_argmin(0, count_, [&](Index k) { return min(load(gaps + k), splat(kInfinity)); });
    edge = {static_cast<Index>(anchors[newest = near.item]), near.item, near.distance};
  }
  return edges;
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
