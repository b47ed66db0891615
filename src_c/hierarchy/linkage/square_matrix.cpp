#include "hierarchy/linkage/square_matrix.h"

#include "hierarchy/linkage/one_by_one.h"
#include "hierarchy/spanning/prim.h"

namespace fastmva {

namespace {

template <int Rows>
FASTMVA_INLINE Vec least_of_rows(const double* top, Index stride) {
  if constexpr (Rows == 1) {
    return load(top);
  } else {
    return min(least_of_rows<Rows / 2>(top, stride),
               least_of_rows<Rows / 2>(top + Rows / 2 * stride, stride));
  }
}

}  // namespace

Merges SquareMatrix::merge_all(Job& job) {
  if (rule_.method == Method::kSingle)
    return prim(count_, count_, [&](Index item, Index, Items) { return row(item); });
  if (count_ <= kHandful && !is_reducible(rule_.method)) return join_by_whole_scans(job.limit);
  return merge_one_by_one<IfCrowded::kGoOn>(*this, count_, {}, job);
}

// The textbook algorithm, on a matrix whose unused rows are infinite.
Merges SquareMatrix::join_by_whole_scans(double limit) {
  const Index padded = round_up(count_, kLanes), stride = stride_;
  double* const values = values_;
  const auto clear = [&](Index cluster) {
    for (Index k = 0; k < padded; k += kLanes)
      store(values + cluster * stride + k, splat(kInfinity));
  };
  const auto if_live = [&](Index k, Vec entries) {
    return select(load(births_ + k) < kInfinity, entries, splat(kInfinity));
  };
  for (Index k = count_; k < padded; ++k) clear(k);
  Merges merges(count_ - 1);
  for (Index step = 0; step < count_ - 1; ++step) {
    alignas(64) double leasts[kHandful];  // of each column, from its diagonal square down
    Vec least = splat(kInfinity);
    for (Index left = 0; left < padded; left += kLanes) {
      Vec below = splat(kInfinity);
      for (Index top = left; top < padded; top += kLanes)
        below = min(below, least_of_rows<kLanes>(values + top * stride + left, stride));
      store(leasts + left, if_live(left, below));
      least = min(least, if_live(left, below));
    }
    const double distance = min_of(least);
    if (!(distance < limit)) return {merges.begin(), merges.begin() + step};
    const Index a = first_at(distance, padded, [&](Index k) { return load(leasts + k); });
    const Index b = first_at(distance, padded,
                             [&](Index k) { return if_live(k, load(values + a * stride + k)); });
    merges[step] = {a, b, distance};
    merge(a, b, distance);
    clear(a);
  }
  return merges;
}

void SquareMatrix::merge(Index a, Index b, double distance) {
  const double* from = row(a);
  double *to = row(b), *column = values_ + b;
  const Index count = count_, stride = stride_;
  rule_.with_update(sizes_[a], sizes_[b], distance, [&](auto update) {
    for (Index k = 0; k < count; k += kLanes)
      store(to + k,
            select(load(births_ + k) < kInfinity,
                   update(load(from + k), load(to + k), load(sizes_ + k)), splat(kInfinity)));
  });
  to[b] = kInfinity;
  sizes_[b] += sizes_[a];
  births_[b] = ++step_;
  retire(a);
  const auto write_column = [&](Index length, auto cluster_at) {
    for (Index first = 0; first < length; first += kLanes) {
      FASTMVA_UNROLL
      for (Index k = first; k < first + kLanes; ++k)
        column[cluster_at(k) * stride] = to[cluster_at(k)];
    }
  };
  count <= kHandful ? write_column(count, [](Index k) { return k; })
                    : write_column(live_count_, [&](Index k) { return live_[k]; });
}

}  // namespace fastmva
