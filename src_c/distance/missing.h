// What the metrics on rows with missing cells share.
#pragma once

#include "distance/real_metrics.h"

namespace fastmva {

FASTMVA_INLINE Mask<Vec> both_present(Vec x, Vec y) { return (x == x) & (y == y); }

// A metric between two rows that are each divided by their size on the columns that both have.
// `Inner` adds `Vec size_term(Vec)` and `Vec size(Vec sum)`, and gets the weight of those columns
// in `finish`. No value is above 1 in magnitude.
template <class Inner>
struct OnCommonShares : TwoPasses {
  struct Sum {
    Vec x_size, y_size, used, inner;
  };
  static constexpr double kCyclesPerTerm = Inner::kCyclesPerTerm + 10;

  static Sum survey(Sum sum, Vec x, Vec y, double weight) {
    const auto both = both_present(x, y);
    return {sum.x_size + select(both, Inner::size_term(x), Vec{}),
            sum.y_size + select(both, Inner::size_term(y), Vec{}),
            sum.used + select(both, splat(weight), Vec{}), Vec{}};
  }
  static Sum turn(Sum sum) {
    return {Inner::size(sum.x_size), Inner::size(sum.y_size), sum.used, Vec{}};
  }
  static Sum add(Sum sum, Vec x, Vec y, double weight) {
    const auto both = both_present(x, y);
    sum.inner = Inner::add(sum.inner, select(both, x / sum.x_size, Vec{}),
                           select(both, y / sum.y_size, Vec{}), weight);
    return sum;
  }
  static Vec finish(Sum sum) {
    return select(min(sum.x_size, sum.y_size) > 0x1p-500, Inner::finish(sum.inner, sum.used),
                  splat(kNaN));
  }
};

// For the metrics between shares of a row's total.
struct OfTotal {
  static Vec size_term(Vec x) { return x; }
  static Vec size(Vec sum) { return sum; }
};

}  // namespace fastmva
