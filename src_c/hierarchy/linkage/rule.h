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

// A sum of squares below this may have lost digits to underflow.
constexpr double kLeastWholeSquare = 0x1p-960;

// The root of a x^2 + b y^2 - c z^2.
FASTMVA_INLINE Vec root_of_squares(Vec a, Vec x, Vec b, Vec y, Vec c, Vec z) {
  return sqrt(a * x * x + b * y * y - c * z * z);
}

// The same for any sizes, z being the least. As a power of two, the scale changes no digit.
FASTMVA_INLINE Vec root_of_scaled_squares(Vec a, Vec x, Vec b, Vec y, Vec c, Vec z) {
  constexpr std::int64_t kExponent = 0x7ff0'0000'0000'0000, kOne = 0x3ff0'0000'0000'0000;
  const Vec larger = min(max(max(x, y), splat(0x1p-1000)), splat(0x1p1000));
  const IntVec unit = bit_cast<IntVec>(larger) & kExponent;
  const Vec scale = bit_cast<Vec>(2 * kOne - unit);
  return root_of_squares(a, x * scale, b, y * scale, c, z * scale) * bit_cast<Vec>(unit);
}

struct Rule {
  Method method;
  double beta;
  bool on_squares;           // the entries are squared distances
  bool may_overflow = true;  // if an entry is squared

  // Calls `use` with the update for joining x and y, of sizes nx and ny, at dxy. That is a function
  // (dx, dy, nk) of vectors, for another cluster of size nk at dx and dy from them.
  //
  // Average, weighted and unsquared Ward keep SciPy's order of operations: ties depend on it.
  template <class Use>
  FASTMVA_INLINE void with_update(double nx, double ny, double dxy, Use use) const {
    const auto linear = [&](double x_share, double y_share, double xy_share) {
      use([=](Vec dx, Vec dy, Vec) { return x_share * dx + y_share * dy + xy_share * dxy; });
    };
    const auto between_centres = [&](double x_share, double y_share) {
      if (on_squares) return linear(x_share, y_share, -x_share * y_share);
      use([=](Vec dx, Vec dy, Vec) {
        return root_of_scaled_squares(splat(x_share), dx, splat(y_share), dy,
                                      splat(x_share * y_share), splat(dxy));
      });
    };
    const double n = nx + ny;
    switch (method) {
      case Method::kSingle:
        return use([](Vec dx, Vec dy, Vec) { return min(dx, dy); });
      case Method::kComplete:
        return use([](Vec dx, Vec dy, Vec) { return max(dx, dy); });
      case Method::kAverage:
        return use([=](Vec dx, Vec dy, Vec) { return (nx * dx + ny * dy) / n; });
      case Method::kWeighted:
        return use([](Vec dx, Vec dy, Vec) { return 0.5 * (dx + dy); });
      case Method::kWard:
        if (on_squares)
          return use([=](Vec dx, Vec dy, Vec nk) {
            return ((nk + nx) * dx + (nk + ny) * dy - nk * dxy) / (n + nk);
          });
        return use(
            [=, is_safe = !may_overflow && dxy * dxy > kLeastWholeSquare](Vec dx, Vec dy, Vec nk) {
              const Vec t = 1.0 / (n + nk), a = (nk + nx) * t, b = (nk + ny) * t, c = nk * t;
              return is_safe ? root_of_squares(a, dx, b, dy, c, splat(dxy))
                             : root_of_scaled_squares(a, dx, b, dy, c, splat(dxy));
            });
      case Method::kCentroid:
        return between_centres(nx / n, ny / n);
      case Method::kMedian:
        return between_centres(0.5, 0.5);
      case Method::kFlexible:
        return linear((1 - beta) / 2, (1 - beta) / 2, beta);
    }
  }
};

}  // namespace fastmva
