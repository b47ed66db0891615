// Metrics on rows with missing cells. A pair with no column in common is NaN.
#include "distance/missing.h"

#include <stdexcept>

#include "distance/families.h"

namespace fastmva {

namespace {

// Leaves out missing cells, and scales up by the share of columns left out, as R's dist does.
template <class Inner>
struct Omitting : MetricDefaults {
  struct Sum {
    typename Inner::Sum inner;
    Vec used;
  };
  static constexpr int kRowsAtOnce = 1;
  static constexpr double kCyclesPerTerm = Inner::kCyclesPerTerm + 2;
  static constexpr bool kTwoPasses = Inner::kTwoPasses;

  Inner inner;
  double growth;  // the metric grows as this power of the number of columns
  double total_weight;

  Sum survey(Sum sum, Vec x, Vec y, double weight) const {
    const auto both = both_present(x, y);
    return {inner.survey(sum.inner, select(both, x, Vec{}), select(both, y, Vec{}), weight), Vec{}};
  }
  Sum turn(Sum sum) const { return {inner.turn(sum.inner), Vec{}}; }
  Sum add(Sum sum, Vec x, Vec y, double weight) const {
    const auto both = both_present(x, y);
    return {inner.add(sum.inner, select(both, x, Vec{}), select(both, y, Vec{}), weight),
            sum.used + select(both, splat(weight), Vec{})};
  }
  Vec finish(Sum sum) const {
    const Vec ratio = total_weight / sum.used;
    const Vec factor = growth == 1 ? ratio : growth == 0.5 ? sqrt(ratio) : pow(ratio, growth);
    return select(sum.used > 0.0, inner.finish(sum.inner) * factor, splat(kNaN));
  }
};

// 1 minus the correlation over the common columns or, if not `is_centred`, the cosine.
struct Angle : TwoPasses {
  // Values are first taken from one of their own, so that a constant row is exactly 0.
  struct Centre {
    Vec origin, mean;

    Centre with(Vec value, Vec weight, Mask<Vec> is_first) const {
      const Vec from = select(is_first, value, origin);
      return {from, mean + select(weight > 0.0, weight * (value - from), Vec{})};
    }
    Vec deviation(Vec value, Mask<Vec> counts) const {
      return select(counts, value - origin - mean, Vec{});
    }
  };
  struct Sum {
    Centre x, y;
    Vec used, xx, yy, xy;
  };
  static constexpr double kCyclesPerTerm = 8;

  bool is_centred;

  static Sum survey(Sum sum, Vec x, Vec y, double weight) {
    const Vec counted = select(both_present(x, y), splat(weight), Vec{});
    const auto is_first = sum.used == 0.0;
    sum.x = sum.x.with(x, counted, is_first), sum.y = sum.y.with(y, counted, is_first);
    sum.used += counted;
    return sum;
  }
  Sum turn(Sum sum) const {
    sum.x.mean /= sum.used, sum.y.mean /= sum.used;
    return is_centred ? sum : Sum{};
  }
  static Sum add(Sum sum, Vec x, Vec y, double weight) {
    const auto both = both_present(x, y);
    x = sum.x.deviation(x, both), y = sum.y.deviation(y, both);
    sum.xx += weight * (x * x), sum.yy += weight * (y * y), sum.xy += weight * (x * y);
    return sum;
  }
  static Vec finish(Sum sum) {
    const Vec norms = sum.xx * sum.yy;
    const Vec distance = min(splat(2.0), max(Vec{}, 1.0 - sum.xy / sqrt(norms)));
    return select(norms > 0x1p-1000, distance, splat(kNaN));
  }
};

struct Chord {
  static constexpr double kCyclesPerTerm = 1;

  static Vec size_term(Vec x) { return x * x; }
  static Vec size(Vec sum) { return sqrt(sum); }
  static Vec add(Vec sum, Vec x, Vec y, double) { return sum + (x - y) * (x - y); }
  static Vec finish(Vec sum, Vec) { return sqrt(sum); }
};

// The weights are the columns' masses.
struct ChiSquare : OfTotal {
  static constexpr double kCyclesPerTerm = 2;

  static Vec add(Vec sum, Vec x, Vec y, double mass) {
    return sum + (mass > 0 ? 1 / mass : 0) * (x - y) * (x - y);
  }
  static Vec finish(Vec sum, Vec mass) { return sqrt(sum * mass); }
};

// Gower (1971), Biometrics 27. Numeric columns are divided by their ranges, and categories are
// whole numbers. A negative weight marks an asymmetric column, which two zeros leave out.
struct Gower : MetricDefaults {
  struct Sum {
    Vec total, used;
    Mask<Vec> overlap;
  };
  static constexpr int kRowsAtOnce = 1;
  static constexpr double kCyclesPerTerm = 3;

  static Sum add(Sum sum, Vec x, Vec y, double weight) {
    const Vec gap = abs(x - y), least = splat(weight < 0 ? 0 : -kInfinity);
    const Vec counted = select(x + y > least, splat(std::abs(weight)), Vec{});
    return {sum.total + counted * min(gap, splat(1.0)), sum.used + counted,
            sum.overlap | both_present(x, y)};
  }
  static Vec finish(Sum sum) {
    return select(sum.overlap != std::int64_t{0}, Quotient::divide(sum.total, sum.used),
                  splat(kNaN));
  }
};

}  // namespace

std::unique_ptr<Measure> make_omitting_measure(std::string_view name, double p, Columns columns) {
  const double total = columns.total_weight();
  const auto omitting = [&](auto inner, double growth) {
    return columns.weighted(Omitting<decltype(inner)>{{}, inner, growth, total});
  };
  if (name == "euclidean") return omitting(RescaledEuclidean{}, 0.5);
  if (name == "sqeuclidean") return omitting(SquaredEuclidean{}, 1);
  if (name == "cityblock") return omitting(Cityblock{}, 1);
  if (name == "chebyshev") return omitting(Chebyshev{}, 0);
  if (name == "minkowski") return omitting(Minkowski{{}, p}, 1 / p);
  if (name == "hamming") return omitting(Hamming{{}, total}, 1);
  if (name == "canberra") return omitting(Canberra<true>{}, 1);
  if (name == "braycurtis") return omitting(Rescaled<BrayCurtis>{}, 0);
  if (name == "tanimoto") return omitting(Rescaled<Tanimoto>{}, 0);
  if (name == "cosine" || name == "correlation")
    return columns.weighted(Angle{{}, name == "correlation"});
  if (name == "spearman") return make_omitting_spearman_measure(columns);
  if (name == "chord") return columns.weighted(OnCommonShares<Chord>{});
  if (name == "chisquare") return columns.weighted(OnCommonShares<ChiSquare>{});
  if (name == "jensenshannon") return make_omitting_jensen_shannon_measure(columns);
  throw std::invalid_argument("no kernel for this metric with missing values");
}

std::unique_ptr<Measure> make_gower_measure(Columns columns) { return columns.weighted(Gower{}); }

}  // namespace fastmva
