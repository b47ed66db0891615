#include "distance/binary.h"

#include <stdexcept>

#include "distance/real_metrics.h"

namespace fastmva {

namespace {

struct Ratio {
  std::string_view name;
  Coefficient::Terms above, below;
  double if_empty;  // the similarity where nothing is below the line, and so the rows agree
};

// Johnson and Wichern, "Applied Multivariate Statistical Analysis", table 12.1.
constexpr Ratio kRatios[] = {
    {"simple_matching", {1, 0, 1}, {1, 1, 1}, 1}, {"sokal_sneath_1", {2, 0, 2}, {2, 1, 2}, 1},
    {"rogers_tanimoto", {1, 0, 1}, {1, 2, 1}, 1}, {"russell_rao", {1, 0, 0}, {1, 1, 1}, 1},
    {"jaccard", {1, 0, 0}, {1, 1, 0}, 1},         {"dice", {2, 0, 0}, {2, 1, 0}, 1},
    {"sokal_sneath_2", {1, 0, 0}, {1, 2, 0}, 1},  {"kulczynski_1", {1, 0, 0}, {0, 1, 0}, kInfinity},
};

// As with Jaccard's, an empty row is like another, and unlike all else.
Vec ochiai(Vec a, Vec b, Vec c, Vec) {
  return select(a > 0.0, min(splat(1.0), a / sqrt((a + b) * (a + c))), indicator(b + c == 0.0));
}

// NaN if either row is constant.
Vec phi(Vec a, Vec b, Vec c, Vec d) {
  const Vec value = (a * d - b * c) / sqrt(((a + b) * (c + d)) * ((a + c) * (b + d)));
  return min(splat(1.0), max(splat(-1.0), value));
}

// 1 minus Yule's Q.
Vec yule_distance(Vec a, Vec b, Vec c, Vec d) {
  return Quotient::divide(2.0 * (b * c), a * d + b * c);
}

struct PackedBits : MetricDefaults {
  using Sum = IntVec;
  static constexpr bool kHasSummary = true;

  Coefficient coefficient;
  double bits;

  static Sum add(Sum both, Vec x, Vec y, Unweighted) {
    return both + popcount(bit_cast<IntVec>(x) & bit_cast<IntVec>(y));
  }
  FASTMVA_INLINE Vec finish(Sum both, Vec in_x, Vec in_y) const {
    const Vec a = bit_cast<Vec>(both + bit_cast<std::int64_t>(kRounder)) - kRounder;
    return coefficient.from_margins(a, in_x, in_y, bits);
  }
};

struct Counting : MetricDefaults {
  struct Sum {
    Vec a, b, c, d;
  };
  static constexpr int kRowsAtOnce = 1;
  static constexpr double kCyclesPerTerm = 3;

  Coefficient coefficient;

  // NaN is neither present nor absent.
  static Sum add(Sum sum, Vec x, Vec y, double weight) {
    const Vec x_has = weight * indicator(abs(x) > 0.0), x_lacks = weight * indicator(x == 0.0);
    const Vec y_has = indicator(abs(y) > 0.0), y_lacks = indicator(y == 0.0);
    return {multiply_add(x_has, y_has, sum.a), multiply_add(x_has, y_lacks, sum.b),
            multiply_add(x_lacks, y_has, sum.c), multiply_add(x_lacks, y_lacks, sum.d)};
  }
  Vec finish(Sum sum) const {
    const auto [a, b, c, d] = sum;
    return select(a + b + c + d > 0.0, coefficient(a, b, c, d), splat(kNaN));
  }
};

}  // namespace

Coefficient::Coefficient(std::string_view name) {
  const bool is_similarity = strip(name, "similarity ");
  for (const auto& [known, above, below, if_empty] : kRatios) {
    if (name != known) continue;
    const Terms rest{below.both - above.both, below.one - above.one, below.neither - above.neither};
    above_ = is_similarity ? above : rest;
    below_ = below;
    if_empty_ = is_similarity ? if_empty : 1 - if_empty;
    return;
  }
  nonlinear_ = name == "ochiai" ? ochiai
               : name == "phi"  ? phi
               : name == "yule" ? yule_distance
                                : nullptr;
  if (!nonlinear_) throw std::invalid_argument("no kernel for this coefficient");
  is_complement_ = is_similarity == (name == "yule");
}

std::unique_ptr<Measure> make_packed_measure(Coefficient coefficient, double bits,
                                             Columns columns) {
  return columns.unweighted(PackedBits{{}, coefficient, bits});
}

std::unique_ptr<Measure> make_counting_measure(Coefficient coefficient, Columns columns) {
  return columns.weighted(Counting{{}, coefficient});
}

}  // namespace fastmva
