// A metric's kernels. Lanes run across pairs, not along a row, so every sum keeps its order.
#pragma once

#include <memory>
#include <numeric>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/simd.h"
#include "distance/api.h"

namespace fastmva {

// A panel holds kLanes rows of a table, transposed: one vector for each column.
// Rows past `count` repeat the last one. Returns a vector that is NaN if any cell is not finite.
template <class RowAt>
FASTMVA_INLINE Vec pack_panel(RowAt row_at, Index count, Index columns, double* panel) {
  const double* rows[kLanes];
  if (count >= kLanes) {
    FASTMVA_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) rows[lane] = row_at(lane);
  } else {
    for (int lane = 0; lane < kLanes; ++lane) rows[lane] = row_at(min<Index>(lane, count - 1));
  }
  Vec faults{};
  const auto pack = [&](Index k, Index width, auto most) {
    constexpr int kMost = decltype(most)::value;
    Vec square[kMost], zeros{};
    FASTMVA_UNROLL
    for (int lane = 0; lane < kMost; ++lane) {
      square[lane] = kMost == kLanes
                         ? load_first(rows[lane] + k, width)
                         : load_halves(rows[lane] + k, rows[kLanes - kMost + lane] + k, width);
      zeros = multiply_add(square[lane], Vec{}, zeros);
    }
    faults += zeros;
    transpose(square);
    FASTMVA_UNROLL
    for (int lane = 0; lane < kMost; ++lane)
      if (lane < width) store(panel + (k + lane) * kLanes, square[lane]);
  };
  Index k = 0;
  for (; k + kLanes <= columns; k += kLanes) pack(k, kLanes, std::integral_constant<int, kLanes>());
  if (const Index rest = columns & (kLanes - 1); rest > kLanes / 2) {
    pack(k, rest, std::integral_constant<int, kLanes>());
  } else if (rest > 0) {
    pack(k, rest, std::integral_constant<int, kLanes / 2>());
  }
  return faults;
}

class Measure {
 public:
  static constexpr int kPanels = kRegisters / 8;  // measured at once
  static constexpr int kWidth = kPanels * kLanes;

  virtual ~Measure() = default;

  // The rough cost of one pair.
  virtual double cycles() const = 0;

  // How many doubles of workspace each call below needs.
  virtual Index workspace() const { return 0; }

  // Writes out[r][column...]: each row against the kWidth items of consecutive panels.
  virtual void rows_with_panels(Span<const double*> rows, const double* panels, double* const* out,
                                Index column, double* workspace) const = 0;

  // Writes kLanes values: each item of one panel against the same lane of the other.
  virtual void panel_with_panel(const double* a, const double* b, double* out,
                                double* workspace) const = 0;
};

// Metrics are small structs that derive from this and add
//   Sum add(Sum, Vec x, Vec y, Weight)   to fold in one column, and
//   Vec finish(Sum)                      unless the sum is the answer.
// `Weight` is a double or Unweighted; multiply by it.
struct MetricDefaults {
  using Sum = Vec;
  static constexpr int kRowsAtOnce = 4;  // fewer, if the sums would not fit in the registers
  static constexpr double kCyclesPerTerm = 1;
  // If set, `Sum survey(Sum, x, y, Weight)` sees every column, and then `Sum turn(Sum)` is called,
  // before the first `add`.
  static constexpr bool kTwoPasses = false;
  // If set, the last column sums up its row, and goes to `finish(Sum, x, y)` instead of `add`.
  static constexpr bool kHasSummary = false;

  static Vec finish(Vec sum) { return sum; }
};

struct Unweighted {
  friend Vec operator*(Unweighted, Vec term) { return term; }
  Unweighted operator[](Index) const { return {}; }
};

template <class Metric, class Weights>
class MeasureOf final : public Measure {
  using Sum = typename Metric::Sum;

 public:
  MeasureOf(Metric metric, Weights weights, Index columns)
      : metric_(metric), weights_(std::move(weights)), columns_(columns) {}

  double cycles() const override { return (8 + Metric::kCyclesPerTerm * columns_) / kLanes; }

  void rows_with_panels(Span<const double*> rows, const double* panels, double* const* out,
                        Index column, double*) const override {
    constexpr int kRows = Metric::kRowsAtOnce;
    Index r = 0;
    for (; r + kRows <= rows.size(); r += kRows) block<kRows>(&rows[r], panels, out + r, column);
    for (; r < rows.size(); ++r) block<1>(&rows[r], panels, out + r, column);
  }

  void panel_with_panel(const double* a, const double* b, double* out, double*) const override {
    measure<1, 1>([&](int, Index k) { return load(a + k * kLanes); }, b, &out, 0);
  }

 private:
  template <int Rows>
  void block(const double* const* rows, const double* panels, double* const* out,
             Index column) const {
    // Copied as integers, for a packed word may look like a NaN that arithmetic would change.
    const auto left = [&](int r, Index k) {
      return bit_cast<Vec>(splat(bit_cast<std::int64_t>(rows[r][k])));
    };
    measure<Rows, kPanels>(left, panels, out, column);
  }

  template <int Rows, int Panels, class Left>
  FASTMVA_INLINE void measure(Left left, const double* panels, double* const* out,
                              Index column) const {
    const Metric metric = metric_;
    Sum sums[Rows * Panels] = {};
    if constexpr (Metric::kTwoPasses) {
      pass<Rows, Panels>(sums, left, panels,
                         [&](auto... terms) { return metric.survey(terms...); });
      for (Sum& sum : sums) sum = metric.turn(sum);
    }
    pass<Rows, Panels>(sums, left, panels, [&](auto... terms) { return metric.add(terms...); });
    FASTMVA_UNROLL
    for (int s = 0; s < Rows * Panels; ++s) {
      double* to = out[s / Panels] + column + s % Panels * kLanes;
      if constexpr (Metric::kHasSummary) {
        const Index last = columns_ - 1;
        store(to, metric.finish(sums[s], left(s / Panels, last), right(panels, s % Panels, last)));
      } else {
        store(to, metric.finish(sums[s]));
      }
    }
  }

  template <int Rows, int Panels, class Left, class Step>
  FASTMVA_INLINE void pass(Sum* sums, Left left, const double* panels, Step step) const {
    for (Index k = 0; k < columns_ - Metric::kHasSummary; ++k) {
      FASTMVA_UNROLL
      for (int s = 0; s < Rows * Panels; ++s)
        sums[s] = step(sums[s], left(s / Panels, k), right(panels, s % Panels, k), weights_[k]);
    }
  }

  FASTMVA_INLINE Vec right(const double* panels, int panel, Index k) const {
    return load(panels + (panel * columns_ + k) * kLanes);
  }

  Metric metric_;
  Weights weights_;
  Index columns_;
};

// The columns that a metric runs over, and the measures that it makes on them.
struct Columns {
  Index count;
  const double* weights;  // or null

  // Of those in which zeros count: Gower's coefficient marks the others by a negative weight.
  double total_weight() const {
    const auto add = [](double sum, double weight) { return sum + max(weight, 0.0); };
    return weights ? std::accumulate(weights, weights + count, 0.0, add) : double(count);
  }

  std::vector<double> weights_or_ones() const {
    return weights ? std::vector(weights, weights + count) : std::vector(count, 1.0);
  }

  template <class Metric>
  std::unique_ptr<Measure> measure(Metric metric) const {
    return weights ? weighted(metric) : unweighted(metric);
  }

  template <class Metric>
  std::unique_ptr<Measure> unweighted(Metric metric) const {
    return std::make_unique<MeasureOf<Metric, Unweighted>>(metric, Unweighted{}, count);
  }

  // Without weights this multiplies by 1: metrics that are seldom needed are compiled only once.
  template <class Metric>
  std::unique_ptr<Measure> weighted(Metric metric) const {
    return std::make_unique<MeasureOf<Metric, std::vector<double>>>(metric, weights_or_ones(),
                                                                    count);
  }
};

// Removes `prefix` from a kernel's name, and says whether it was there.
inline bool strip(std::string_view& name, std::string_view prefix) {
  const bool found = name.substr(0, prefix.size()) == prefix;
  if (found) name.remove_prefix(prefix.size());
  return found;
}

// The measure that `spec` names, fit for the magnitudes in both tables.
std::unique_ptr<Measure> make_measure(const MetricSpec& spec, const Table& a, const Table& b);

// The same for dense rows that are not at hand. Unless they are `moderate`, it guards its range.
std::unique_ptr<Measure> make_measure(std::string_view name, double p, Columns columns,
                                      bool moderate);

constexpr double kModerate = 0x1p180;

struct Magnitudes {
  double smallest, largest;  // zeros count as 1 towards the smallest
};
Magnitudes magnitudes_of(const Table& table);

// Whether differences of these values can be raised to small powers without overflow or underflow.
bool is_moderate(const Table& table);
inline bool is_within(const Table& part, const Table& whole) {
  return part.values == whole.values && part.rows <= whole.rows;
}
inline bool are_moderate(const Table& a, const Table& b) {
  return is_moderate(a) && (is_within(b, a) || is_moderate(b));
}

}  // namespace fastmva
