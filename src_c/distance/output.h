// Where distances are written.
#pragma once

#include <atomic>

#include "base/simd.h"
#include "distance/api.h"

namespace fastmva {

// An array of float64 or float32 that notes whether all it is given is finite.
class Output {
 public:
  Output(void* values, bool is_float32, Steps steps = {})
      : values_(values), is_float32_(is_float32), steps_(steps) {}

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
    const Vec factor = splat(steps_.to_cosine ? 0.5 : 1),
              cap = splat(steps_.to_cosine ? 2 : kInfinity);
    const bool from_one = steps_.from_one;
    Vec faults{};
    const auto finish = [&](Vec entries) {
      faults = max(faults, select(entries < limit, Vec{}, limit));
      entries = min(cap, factor * entries);
      return convert<T>(from_one ? 1.0 - entries : entries);
    };
    Index k = 0;
    for (; k + kLanes <= count; k += kLanes) store(to + k, finish(load(from + k)));
    if constexpr (std::is_same_v<T, double>) {
      store_first(to + k, count - k, finish(load_first(from + k, count - k)));
    } else {
      const auto rest = finish(load_first(from + k, count - k));
      for (int lane = 0; lane < count - k; ++lane) to[k + lane] = rest[lane];
    }
    return !lanes_below(Vec{}, faults);
  }

  void* values_;
  bool is_float32_;
  Steps steps_;
  std::atomic<bool> all_finite_{true};
};

}  // namespace fastmva
