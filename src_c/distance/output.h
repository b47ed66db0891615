// Where distances are written.
#pragma once

#include <atomic>

#include "base/simd.h"
#include "base/team.h"

namespace fastmva {

// An array of float64 or float32 that notes whether all it is given is finite.
class Output {
 public:
  Output(void* values, bool is_float32, bool to_cosine = false)
      : values_(values), is_float32_(is_float32), to_cosine_(to_cosine) {}

  void write(Index offset, const double* from, Index count) {
    const bool finite = is_float32_ ? copy(from, count, static_cast<float*>(values_) + offset)
                                    : copy(from, count, static_cast<double*>(values_) + offset);
    if (!finite) all_finite_ = false;
  }
  bool all_finite() const { return all_finite_; }

 private:
  template <class T>
  bool copy(const double* from, Index count, T* to) const {
    const Vec limit = splat(std::is_same_v<T, float> ? 0x1.ffffffp127 : kInfinity);
    const Vec factor = splat(to_cosine_ ? 0.5 : 1), cap = splat(to_cosine_ ? 2 : kInfinity);
    unsigned finite = (1u << kLanes) - 1;
    const auto finish = [&](Vec entries) {
      finite &= lanes_below(entries, limit);
      return convert<T>(min(cap, factor * entries));
    };
    Index k = 0;
    for (; k + kLanes <= count; k += kLanes) store(to + k, finish(load(from + k)));
    if constexpr (std::is_same_v<T, double>) {
      store_first(to + k, count - k, finish(load_first(from + k, count - k)));
    } else {
      const auto rest = finish(load_first(from + k, count - k));
      for (int lane = 0; lane < count - k; ++lane) to[k + lane] = rest[lane];
    }
    return finite == (1u << kLanes) - 1;
  }

  void* values_;
  bool is_float32_, to_cosine_;
  std::atomic<bool> all_finite_{true};
};

}  // namespace fastmva
