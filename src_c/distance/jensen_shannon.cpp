// The root of the Jensen-Shannon divergence (Endres and Schindelin 2003, IEEE Transactions on
// Information Theory 49), between rows that sum to 1.
#include "base/elementary.h"
#include "distance/families.h"
#include "distance/mended.h"
#include "distance/missing.h"

namespace fastmva {

namespace {

// From the entropies of the two rows and of their mean: one logarithm for each column. It gives 0
// where that difference has cancelled.
struct ByEntropies : MetricDefaults {
  static constexpr int kRowsAtOnce = 1;
  static constexpr double kCyclesPerTerm = 9;
  static constexpr bool kHasSummary = true;

  static Vec add(Vec sum, Vec x, Vec y, Unweighted) {
    const Vec mean = 0.5 * (x + y);
    return multiply_add(mean, log2(mean), sum);
  }
  static Vec finish(Vec sum, Vec of_x, Vec of_y) {
    const Vec bits = 0.5 * (of_x + of_y) - sum;
    return sqrt(select(bits > 0x1p-10 * (1.0 - sum), kLn2 * bits, Vec{}));
  }
};

// With t = (x - y) / (x + y), a column adds (x + y) / 4 times (1 + t) ln(1 + t) + (1 - t) ln(1 -
// t), which is the sum over k > 0 of t^2k / (k (2k - 1)). No term is negative.
template <bool HasSummary>
struct ByTerms : MetricDefaults {
  static constexpr int kRowsAtOnce = 1;
  static constexpr double kCyclesPerTerm = 25;
  static constexpr bool kHasSummary = HasSummary;

  static Vec add(Vec sum, Vec x, Vec y, Unweighted) {
    constexpr auto kSeries = [] {
      std::array<double, 8> series{};
      for (int k = 1; k <= 8; ++k) series[k - 1] = 1.0 / (k * (2 * k - 1));
      return series;
    }();
    const Vec t = select(x == y, Vec{}, (x - y) / (x + y)), up = 1.0 + t, down = 1.0 - t;
    const Vec near = t * t * polynomial(t * t, kSeries);
    const Vec far = kLn2 * (up * log2(up) + down * log2(down));
    return sum + (x + y) * select(abs(t) < 0.125, near, far);
  }
  static Vec finish(Vec sum, Vec = Vec{}, Vec = Vec{}) { return 0.5 * sqrt(sum); }
};

struct OfShares : OfTotal {
  static constexpr double kCyclesPerTerm = ByTerms<false>::kCyclesPerTerm;

  static Vec add(Vec sum, Vec x, Vec y, double) { return ByTerms<false>::add(sum, x, y, {}); }
  static Vec finish(Vec sum, Vec) { return ByTerms<false>::finish(sum); }
};

}  // namespace

std::unique_ptr<Measure> make_omitting_jensen_shannon_measure(Columns columns) {
  return columns.weighted(OnCommonShares<OfShares>{});
}

std::unique_ptr<Measure> make_jensen_shannon_measure(Columns columns, bool has_summary) {
  if (!has_summary) return columns.unweighted(ByTerms<false>{});
  return std::make_unique<Mended>(columns.unweighted(ByEntropies{}),
                                  columns.unweighted(ByTerms<true>{}), 0, kInfinity);
}

}  // namespace fastmva
