// The position of the least of many values.
#pragma once

#include "base/simd.h"
#include "hierarchy/merges.h"

namespace fastmva {

// Arrays that `argmin` scans are padded to a multiple of this.
constexpr Index kScanStep = 4 * kLanes;

// Where `least` first stands, among up to 64 values of which none is lower.
template <class ValuesAt>
FASTMVA_INLINE Index first_at(double least, Index count, ValuesAt values_at) {
  std::uint64_t greater = 0;
  for (Index k = 0; k < count; k += kLanes)
    greater |= std::uint64_t{lanes_below(splat(least), values_at(k))} << k;
  return lowest_bit(~greater);
}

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
  const Index k = last - first <= kScanStep
                      ? first
                      : static_cast<Index>(min_of(select(least == best, when, splat(kInfinity))));
  return {best, k + first_at(best, kScanStep, [&](Index lane) { return values_at(k + lane); })};
}

// The same with half the wait, for a short scan that the next step depends on. Each value carries
// its position in its last bits, so one reduction finds that. Values that differ only in those bits
// are left to `argmin`.
template <class ValuesAt>
FASTMVA_INLINE Neighbour short_argmin(Index first, Index last, ValuesAt values_at) {
  constexpr std::int64_t kPositions = 32 * kLanes;
  if (last - first > kPositions) return argmin(first, last, values_at);
  IntVec positions = lane_numbers<IntVec>();
  Vec least = splat(kInfinity), tagged = least;
  for (Index k = first; k < last; k += kLanes, positions += std::int64_t{kLanes}) {
    const Vec values = values_at(k);
    least = min(values, least);
    // A tagged infinity is NaN, which `min` passes over.
    tagged = min(bit_cast<Vec>((bit_cast<IntVec>(values) & -kPositions) | positions), tagged);
  }
  const double best = min_of(least);
  if (best == kInfinity) return {kInfinity, kNone};
  const auto tag = bit_cast<std::int64_t>(min_of(tagged));
  const Index position = tag & (kPositions - 1), lane = position & (kLanes - 1);
  const unsigned greater = lanes_below(splat(best), values_at(first + position - lane));
  // Under a minus sign, which a zero may have, the last position would win.
  if (greater >> lane & 1 || tag < 0) return argmin(first, last, values_at);
  return {best, first + position};
}

}  // namespace fastmva
