// The pull on one point from a run of a map's items, each at a distance that it should keep.
#pragma once

#include <algorithm>

#include "base/buffer.h"
#include "base/simd.h"
#include "ordination/scaling/api.h"

namespace fastmva::scaling {

// Each array is indexed by the map's items.
struct Springs {
  const double *lower, *upper;  // a distance between these has no residual; NaN if missing
  const double* weights;        // or null
  double reward;  // for each squared distance, which is taken off the squared residuals
};

class Puller {
 public:
  Puller(Index items, Index axes) : items_(items), axes_(axes), pulls_(axes) {}

  // Works on items [first, items). Adds half the loss's gradient to `on_point`, which is laid out
  // like `point`, with `stride` between axes. If given, `on_items` gets that of the map's items,
  // and `residuals` their squared residuals.
  FASTMVA_INLINE Squares pull(const double* point, double* on_point, Index stride,
                              const double* map, Index first, const Springs& springs,
                              double* on_items = nullptr, double* residuals = nullptr) {
    Sweep sweep{point, map, stride, items_, springs, on_items, residuals, {}, {}};
    if (axes_ == 2) {  // as a constant, it keeps the pulls in registers
      Vec pulls[2];
      return sweep.from(first, 2, pulls, on_point);
    }
    return sweep.from(first, axes_, pulls_.data(), on_point);
  }

 private:
  struct Sweep {
    const double *point, *map;
    Index stride, items;
    Springs springs;
    double *on_items, *residuals;
    Vec residual_squares, distance_squares;

    FASTMVA_INLINE Squares from(Index j, Index axes, Vec* pulls, double* on_point) {
      std::fill_n(pulls, axes, Vec{});
      for (; j + kLanes <= items; j += kLanes) add(j, kLanes, axes, pulls);
      if (j < items) add(j, items - j, axes, pulls);
      for (Index axis = 0; axis < axes; ++axis) on_point[axis * stride] += sum_of(pulls[axis]);
      return {sum_of(residual_squares), sum_of(distance_squares)};
    }

    FASTMVA_INLINE void add(Index j, Index count, Index axes, Vec* pulls) {
      Vec square{};
      for (Index axis = 0; axis < axes; ++axis)
        square = multiply_add(offset(j, count, axis), offset(j, count, axis), square);
      const Vec distance = sqrt(square);
      const Vec lower = load_first(springs.lower + j, count, kInfinity);
      const Vec given = springs.weights ? load_first(springs.weights + j, count) : splat(1.0);
      const Vec weight = select(lower < kInfinity, given, Vec{});
      const Vec nearest = min(load_first(springs.upper + j, count), max(lower, distance));
      const Vec residual = distance - nearest, weighted = weight * residual;
      residual_squares = multiply_add(weighted, residual, residual_squares);
      distance_squares = multiply_add(weight, square, distance_squares);
      const Vec tension =
          select(distance > 0.0, weighted / distance, Vec{}) - springs.reward * weight;
      for (Index axis = 0; axis < axes; ++axis) {
        const Vec force = tension * offset(j, count, axis);
        pulls[axis] += force;
        if (on_items) add_first(on_items + axis * items + j, count, -force);
      }
      if (residuals) add_first(residuals + j, count, weighted * residual);
    }

    FASTMVA_INLINE Vec offset(Index j, Index count, Index axis) const {
      return point[axis * stride] - load_first(map + axis * items + j, count);
    }
  };

  static FASTMVA_INLINE void add_first(double* to, Index count, Vec more) {
    store_first(to, count, load_first(to, count) + more);
  }

  Index items_, axes_;
  Buffer<Vec> pulls_;
};

}  // namespace fastmva::scaling
