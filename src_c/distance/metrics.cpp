// The metrics on real values.
#include <stdexcept>
#include <string_view>

#include "base/elementary.h"
#include "distance/measure.h"

namespace fastmva {

namespace {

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
  Vec add(Vec largest, Vec x, Vec y, Weight weight) const {
    return max(largest, weight * abs(x - y));
  }
};

template <bool MayOverflow>
struct Canberra : MetricDefaults {
  static constexpr double kCyclesPerTerm = 5;

  template <class Weight>
  Vec add(Vec sum, Vec x, Vec y, Weight weight) const {
    if constexpr (MayOverflow) {
      const Vec scale = select(abs(x) + abs(y) < kInfinity, splat(1.0), splat(0.5));
      x *= scale, y *= scale;
    }
    // `max` turns 0 / 0 into 0.
    return sum + max(weight * abs(x - y) / (abs(x) + abs(y)), Vec{});
  }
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

// Any p and any magnitudes: differences are taken relative to the pair's largest.
struct Minkowski : MetricDefaults {
  struct Sum {
    Vec largest, total;
  };
  static constexpr int kRowsAtOnce = 1;
  static constexpr double kCyclesPerTerm = 30;
  static constexpr bool kTwoPasses = true;

  double p;

  template <class Weight>
  Sum survey(Sum sum, Vec x, Vec y, Weight) const {
    return {max(sum.largest, abs(x - y)), sum.total};
  }
  static Sum turn(Sum sum) { return {select(sum.largest > 0.0, sum.largest, splat(1.0)), Vec{}}; }
  template <class Weight>
  Sum add(Sum sum, Vec x, Vec y, Weight weight) const {
    return {sum.largest, sum.total + weight * pow(abs(x - y) / sum.largest, p)};
  }
  Vec finish(Sum sum) const {
    return select(sum.largest < kInfinity, sum.largest * pow(sum.total, 1 / p), sum.largest);
  }
};

}  // namespace

bool is_moderate(const Table& table) {
  const Index count = table.rows * table.columns;
  Vec smallest = splat(1.0), largest = splat(1.0);
  for (Index k = 0; k < count; k += kLanes) {
    const Vec size = abs(load_first(table.values + k, count - k));
    smallest = min(select(size > 0.0, size, splat(1.0)), smallest);
    largest = max(size, largest);
  }
  return min_of(smallest) > 0x1p-180 && max_of(largest) < 0x1p180;
}

std::unique_ptr<Measure> make_measure(const MetricSpec& spec, const Table& a, const Table& b) {
  const std::string_view name = spec.name;
  const auto of = [&](auto metric) { return measure_of(metric, spec.weights, a.columns); };
  const auto moderate = [&] {
    return is_moderate(a) && (b.values == a.values && b.rows <= a.rows ? true : is_moderate(b)) &&
           (!spec.weights || is_moderate({spec.weights, 1, a.columns}));
  };
  if (name == "sqeuclidean") return of(SquaredEuclidean{});
  if (name == "euclidean") return moderate() ? of(Euclidean{}) : of(Minkowski{{}, 2});
  if (name == "cityblock") return of(Cityblock{});
  if (name == "chebyshev") return of(Chebyshev{});
  if (name == "canberra") return moderate() ? of(Canberra<false>{}) : of(Canberra<true>{});
  if (name == "minkowski") {
    if (spec.p == 1.5 && moderate()) return of(SmallPower<3>{});
    if (spec.p == 3 && moderate()) return of(SmallPower<6>{});
    return of(Minkowski{{}, spec.p});
  }
  throw std::invalid_argument("no kernel for this metric");
}

}  // namespace fastmva
