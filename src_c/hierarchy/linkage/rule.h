// The linkages, as updates of Lance and Williams (1967).
#pragma once

#include <stdexcept>
#include <string_view>

#include "base/simd.h"

namespace fastmva {

enum class Method { kSingle, kComplete, kAverage, kWeighted, kWard, kCentroid, kMedian, kFlexible };

inline Method method_named(std::string_view name) {
  if (name == "single") return Method::kSingle;
  if (name == "complete") return Method::kComplete;
  if (name == "average") return Method::kAverage;
  if (name == "weighted") return Method::kWeighted;
  if (name == "ward") return Method::kWard;
  if (name == "centroid") return Method::kCentroid;
  if (name == "median") return Method::kMedian;
  if (name == "flexible") return Method::kFlexible;
  throw std::invalid_argument("no such linkage");
}

// Whether a merge never brings a cluster nearer, so that reciprocal neighbours may join at once.
inline bool is_reducible(Method method) {
  return method != Method::kCentroid && method != Method::kMedian && method != Method::kFlexible;
}

inline bool is_geometric(Method method) {
  return method == Method::kWard || method == Method::kCentroid || method == Method::kMedian;
}

struct Rule {
  Method method;
  double beta;
  bool on_squares;  // the entries are squared distances

  // Calls `use` with the update for joining x and y, of sizes nx and ny, at dxy. That is a function
  // (dx, dy, nk), of scalars or of vectors, for another cluster of size nk at dx and dy from them.
  //
  // Average, weighted and unsquared Ward keep SciPy's order of operations: ties depend on it.
  template <class Use>
  FASTMVA_INLINE void with_update(double nx, double ny, double dxy, Use use) const {
    const auto linear = [&](double x_share, double y_share, double shift) {
      use([=](auto dx, auto dy, auto) { return x_share * dx + y_share * dy + shift; });
    };
    const double n = nx + ny;
    switch (method) {
      case Method::kSingle:
        return use([](auto dx, auto dy, auto) { return min(dx, dy); });
      case Method::kComplete:
        return use([](auto dx, auto dy, auto) { return max(dx, dy); });
      case Method::kAverage:
        return use([=](auto dx, auto dy, auto) { return (nx * dx + ny * dy) / n; });
      case Method::kWeighted:
        return use([](auto dx, auto dy, auto) { return 0.5 * (dx + dy); });
      case Method::kWard:
        if (on_squares)
          return use([=](auto dx, auto dy, auto nk) {
            return ((nk + nx) * dx + (nk + ny) * dy - nk * dxy) / (n + nk);
          });
        return use([=](auto dx, auto dy, auto nk) {
          const auto t = 1.0 / (n + nk);
          return sqrt((nk + nx) * t * dx * dx + (nk + ny) * t * dy * dy - nk * t * dxy * dxy);
        });
      case Method::kCentroid:
        return linear(nx / n, ny / n, -(nx / n) * (ny / n) * dxy);
      case Method::kMedian:
        return linear(0.5, 0.5, -0.25 * dxy);
      case Method::kFlexible:
        return linear((1 - beta) / 2, (1 - beta) / 2, beta * dxy);
    }
  }
};

}  // namespace fastmva
