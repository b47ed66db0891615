// The metrics on real values that are a fold over the columns.
#pragma once

#include "base/elementary.h"
#include "distance/measure.h"

namespace fastmva {

// 1 where the mask is set, and 0 elsewhere.
FASTMVA_INLINE Vec indicator(Mask<Vec> mask) { return select(mask, splat(1.0), Vec{}); }

struct SquaredEuclidean : MetricDefaults {
  template <class Weight>
  Vec add(Vec sum, Vec x, Vec y, Weight weight) const {
    return sum + weight * (x - y) * (x - y);
  }
};

struct Euclidean : SquaredEuclidean {
  static Vec finish(Vec sum) { return sqrt(sum); }
};

struct Cityblock : MetricDefaults {
  template <class Weight>
  Vec add(Vec sum, Vec x, Vec y, Weight weight) const {
    return sum + weight * abs(x - y);
  }
};

struct Chebyshev : MetricDefaults {
  template <class Weight>
  Vec add(Vec largest, Vec x, Vec y, Weight) const {
    return max(largest, abs(x - y));
  }
};

struct Hamming : MetricDefaults {
  double total_weight;

  template <class Weight>
  Vec add(Vec sum, Vec x, Vec y, Weight weight) const {
    return sum + weight * indicator(x != y);
  }
  Vec finish(Vec sum) const { return sum / total_weight; }
};

template <bool MayOverflow>
struct Canberra : MetricDefaults {
  static constexpr int kRowsAtOnce = 2;
  static constexpr double kCyclesPerTerm = 5;

  template <class Weight>
  Vec add(Vec sum, Vec x, Vec y, Weight weight) const {
    if constexpr (MayOverflow) {
      const Vec scale = select(abs(x) + abs(y) < kInfinity, splat(1.0), splat(0.5));
      x *= scale, y *= scale;
    }
    // `max` turns 0 / 0 into 0.
    return sum + weight * max(abs(x - y) / (abs(x) + abs(y)), Vec{});
  }
};

// A quotient of two sums, with 0 / 0 as 0. It is NaN if they have left the range of doubles.
struct Quotient : MetricDefaults {
  struct Sum {
    Vec above, below;
  };
  static constexpr int kRowsAtOnce = 2;
  static constexpr double kCyclesPerTerm = 2;

  static Vec divide(Vec above, Vec below) {
    return select(below < kInfinity, select(above == 0.0, above, above / below), splat(kNaN));
  }
};

struct BrayCurtis : Quotient {
  template <class Weight>
  Sum add(Sum sum, Vec x, Vec y, Weight weight) const {
    return {sum.above + weight * abs(x - y), sum.below + weight * abs(x + y)};
  }
  static Vec finish(Sum sum) { return divide(sum.above, sum.below); }
};

// 1 - x.y / (x.x + y.y - x.y) is |x - y|^2 / (|x - y|^2 + x.y), in which nothing cancels.
struct Tanimoto : Quotient {
  template <class Weight>
  Sum add(Sum sum, Vec x, Vec y, Weight weight) const {
    return {sum.above + weight * (x - y) * (x - y), sum.below + weight * (x * y)};
  }
  static Vec finish(Sum sum) { return divide(sum.above, sum.above + sum.below); }
};

// Minkowski's metric for p = Halves / 2, by multiplication.
template <int Halves>
struct SmallPower : MetricDefaults {
  static constexpr int kRowsAtOnce = 2;
  static constexpr double kCyclesPerTerm = Halves % 2 ? 9 : 2;

  template <class Weight>
  Vec add(Vec sum, Vec x, Vec y, Weight weight) const {
    const Vec gap = abs(x - y);
    Vec term = Halves % 2 ? sqrt(gap) : gap;
    for (int k = 2; k < Halves; k += 2) term *= gap;
    return sum + weight * term;
  }
  static Vec finish(Vec sum) { return pow(sum, 2.0 / Halves); }
};

// ---- For any magnitudes: a first pass finds the scale of each pair. ----

struct TwoPasses : MetricDefaults {
  static constexpr int kRowsAtOnce = 1;
  static constexpr double kCyclesPerTerm = 3;
  static constexpr bool kTwoPasses = true;
};

// A metric that does not change with the scale of its rows.
template <class Inner>
struct Rescaled : TwoPasses {
  struct Sum {
    Vec scale;
    typename Inner::Sum inner;
  };

  static Sum survey(Sum sum, Vec x, Vec y, double) {
    return {max(sum.scale, max(abs(x), abs(y))), sum.inner};
  }
  static Sum turn(Sum sum) { return {unit_scale(sum.scale), sum.inner}; }
  static Sum add(Sum sum, Vec x, Vec y, double weight) {
    return {sum.scale, Inner{}.add(sum.inner, x * sum.scale, y * sum.scale, weight)};
  }
  static Vec finish(Sum sum) { return Inner::finish(sum.inner); }
};

// A norm of the differences, which are taken relative to the largest.
struct RelativeNorm : TwoPasses {
  struct Sum {
    Vec scale, total;
  };

  static Sum survey(Sum sum, Vec x, Vec y, double) { return {max(sum.scale, abs(x - y)), Vec{}}; }
};

struct RescaledEuclidean : RelativeNorm {
  static Sum turn(Sum sum) { return {unit_scale(sum.scale), Vec{}}; }
  static Sum add(Sum sum, Vec x, Vec y, double weight) {
    const Vec gap = (x - y) * sum.scale;
    return {sum.scale, sum.total + weight * gap * gap};
  }
  static Vec finish(Sum sum) { return sqrt(sum.total) / sum.scale; }
};

struct Minkowski : RelativeNorm {
  static constexpr double kCyclesPerTerm = 30;

  double p;

  static Sum turn(Sum sum) { return {select(sum.scale > 0.0, sum.scale, splat(1.0)), Vec{}}; }
  Sum add(Sum sum, Vec x, Vec y, double weight) const {
    return {sum.scale, sum.total + weight * pow(abs(x - y) / sum.scale, p)};
  }
  Vec finish(Sum sum) const {
    return select(sum.scale < kInfinity, sum.scale * pow(sum.total, 1 / p), sum.scale);
  }
};

}  // namespace fastmva
