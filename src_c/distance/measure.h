// A metric's kernels. Lanes run across pairs, not along a row, so every sum keeps its order.
#pragma once

#include <memory>

#include "base/buffer.h"
#include "base/simd.h"
#include "distance/api.h"

namespace fastmva {

// A panel holds kLanes rows of a table, transposed: one vector for each column.
// Rows past `count` repeat the last one.
template <class RowAt>
FASTMVA_INLINE void pack_panel(RowAt row_at, Index count, Index columns, double* panel) {
  const double* rows[kLanes];
  for (int lane = 0; lane < kLanes; ++lane) rows[lane] = row_at(min<Index>(lane, count - 1));
  for (Index k = 0; k < columns; k += kLanes) {
    Vec square[kLanes];
    FASTMVA_UNROLL
    for (int lane = 0; lane < kLanes; ++lane)
      square[lane] = load_first(rows[lane] + k, columns - k);
    transpose(square);
    FASTMVA_UNROLL
    for (int lane = 0; lane < kLanes; ++lane)
      if (k + lane < columns) store(panel + (k + lane) * kLanes, square[lane]);
  }
}

class Measure {
 public:
  static constexpr int kPanels = kRegisters / 8;  // measured at once
  static constexpr int kWidth = kPanels * kLanes;

  virtual ~Measure() = default;

  // The rough cost of one pair.
  virtual double cycles() const = 0;

  // Writes out[r][column...]: each row against the kWidth items of consecutive panels.
  virtual void rows_with_panels(Span<const double*> rows, const double* panels, double* const* out,
                                Index column) const = 0;

  // Writes kLanes values: each item of one panel against the same lane of the other.
  virtual void panel_with_panel(const double* a, const double* b, double* out) const = 0;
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
      : metric_(metric), weights_(weights), columns_(columns) {}

  double cycles() const override { return (8 + Metric::kCyclesPerTerm * columns_) / kLanes; }

  void rows_with_panels(Span<const double*> rows, const double* panels, double* const* out,
                        Index column) const override {
    constexpr int kRows = Metric::kRowsAtOnce;
    Index r = 0;
    for (; r + kRows <= rows.size(); r += kRows) block<kRows>(&rows[r], panels, out + r, column);
    for (; r < rows.size(); ++r) block<1>(&rows[r], panels, out + r, column);
  }

  void panel_with_panel(const double* a, const double* b, double* out) const override {
    measure<1, 1>([&](int, Index k) { return load(a + k * kLanes); }, b, &out, 0);
  }

 private:
  template <int Rows>
  void block(const double* const* rows, const double* panels, double* const* out,
             Index column) const {
    measure<Rows, kPanels>([&](int r, Index k) { return splat(rows[r][k]); }, panels, out, column);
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
    for (int s = 0; s < Rows * Panels; ++s)
      store(out[s / Panels] + column + s % Panels * kLanes, metric.finish(sums[s]));
  }

  template <int Rows, int Panels, class Left, class Step>
  FASTMVA_INLINE void pass(Sum* sums, Left left, const double* panels, Step step) const {
    for (Index k = 0; k < columns_; ++k) {
      FASTMVA_UNROLL
      for (int s = 0; s < Rows * Panels; ++s) {
        const Vec right = load(panels + (s % Panels * columns_ + k) * kLanes);
        sums[s] = step(sums[s], left(s / Panels, k), right, weights_[k]);
      }
    }
  }

  Metric metric_;
  Weights weights_;
  Index columns_;
};

template <class Metric>
std::unique_ptr<Measure> measure_of(Metric metric, const double* weights, Index columns) {
  if (weights) return std::make_unique<MeasureOf<Metric, const double*>>(metric, weights, columns);
  return std::make_unique<MeasureOf<Metric, Unweighted>>(metric, Unweighted{}, columns);
}

// The measure that `spec` names, fit for the magnitudes in both tables.
std::unique_ptr<Measure> make_measure(const MetricSpec& spec, const Table& a, const Table& b);

// Whether differences of these values can be raised to small powers without overflow or underflow.
bool is_moderate(const Table& table);

}  // namespace fastmva
