// The position of the least of many values.
#pragma once

#include "base/simd.h"
#include "hierarchy/merges.h"

namespace fastmva {

// Arrays that `argmin` scans are padded to a multiple of this.
constexpr Index kScanStep = 4 * kLanes;

// `values_at(k)` is the vector that starts at k, and gives the same when it is called again.
// The first of equals wins, and infinity never does.
template <class ValuesAt>
FASTMVA_INLINE Neighbour argmin(Index first, Index last, ValuesAt values_at) {
  // Each lane remembers only the step of its least, which keeps the loop free of branches.
  Vec least = splat(kInfinity), when{}, now = splat(double(first));
  for (Index k = first; k < last; k += kScanStep, now += double(kScanStep)) {
    const Vec step = min(min(values_at(k), values_at(k + kLanes)),
                         min(values_at(k + 2 * kLanes), values_at(k + 3 * kLanes)));
    when = select(step < least, now, when);
    least = min(step, least);
  }
  const double best = min_of(least);
  if (best == kInfinity) return {kInfinity, kNone};
  Index k = last - first <= kScanStep
                ? first
                : static_cast<Index>(min_of(select(least == best, when, splat(kInfinity))));
  std::uint64_t greater = 0;
  for (int lane = 0; lane < kScanStep; lane += kLanes)
    greater |= std::uint64_t{lanes_below(splat(best), values_at(k + lane))} << lane;
  for_each_bit(~greater & (greater + 1), [&](int lane) { k += lane; });
  return {best, k};
}

}  // namespace fastmva
