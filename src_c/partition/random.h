// The random draws of the partitions.
#pragma once

#include "base/simd.h"

namespace fastmva::partitioning {

// SplitMix64 (Steele, Lea and Flood 2014): unlike <random>, the same draws on every platform.
class Random {
 public:
  explicit Random(Index seed) : state_(seed) {}

  // Strictly between 0 and 1.
  double uniform() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (double((bits ^ bits >> 31) >> 12) + 0.5) * 0x1p-52;
  }

  Index below(Index count) { return min(Index(uniform() * count), count - 1); }

  // One of [first, last), drawn in proportion to its mass; `first` if there is no mass.
  template <class Mass>
  Index draw(Index first, Index last, double total, Mass mass) {
    double left = uniform() * total;
    Index drawn = first;
    for (Index i = first; i < last && left > 0; ++i) {
      const double share = mass(i);
      if (share > 0) drawn = i;
      left -= share;
    }
    return drawn;
  }

 private:
  std::uint64_t state_;
};

}  // namespace fastmva::partitioning
