#include "distance/few_rows.h"

#include "distance/real_metrics.h"
#include "distance/row_forms.h"

namespace fastmva {

namespace {

constexpr Index kRun = 4 * Measure::kWidth;  // rows of `b` between writes
constexpr Index kCellsOnStack = 2048;

// Rows from `first`, as the measure takes them. Returns NaN in a lane if any is not valid.
FASTMVA_INLINE Vec pack_in_form(const Table b, Index first, RowForm form, double* panels) {
  const Index width = columns_in_form(form, b.columns);
  Vec faults{};
  const auto pack = [&](Index lane, Index start, Index count) {
    const auto row_at = [&, top = b.row(start)](Index k) { return top + k * b.columns; };
    faults += pack_panel(row_at, count, b.columns, panels + lane * width);
  };
  if (first + Measure::kWidth <= b.rows && b.columns <= kLanes / 2) {  // in line, for so few cells
    FASTMVA_UNROLL
    for (Index lane = 0; lane < Measure::kWidth; lane += kLanes) pack(lane, first + lane, kLanes);
  } else {
    for (Index lane = 0; lane < Measure::kWidth; lane += kLanes) {
      const Index start = min(first + lane, b.rows - 1);
      pack(lane, start, b.rows - start);
    }
  }
  if (form == RowForm::kAsGiven) return Vec{};
  for (Index lane = 0; form != RowForm::kFinite && lane < Measure::kWidth; lane += kLanes)
    if (!transform_panel(panels + lane * width, b.columns, form)) return splat(kNaN);
  return faults;
}

FASTMVA_INLINE Vec sums_across(Vec (&partial)[kLanes]) {
  transpose(partial);
  return std::accumulate(partial + 1, partial + kLanes, partial[0]);
}

// The squared distances from the unit row x to the directions of Measure::kWidth rows, as
// 2 - 2 x.y / |y|. Lanes run along the rows, which spares the packing. An entry that could be off
// by 1e-12 of itself is left as NaN. Returns whether there is none.
bool measure_by_angle(const double* x, const Table& b, Index first, double* out) {
  const Vec least = splat((b.columns / kLanes + 16) * 0x1p-51 / 1e-12);
  unsigned all_trusted = ~0u;
  for (Index start = first; start < first + Measure::kWidth; start += kLanes, out += kLanes) {
    const double* rows[kLanes];
    for (int lane = 0; lane < kLanes; ++lane) rows[lane] = b.row(min(start + lane, b.rows - 1));
    Vec products[kLanes] = {}, squares[kLanes] = {};
    const auto add = [&](Index k, Index count) {
      FASTMVA_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        const Vec y = load_first(rows[lane] + k, count);
        products[lane] = multiply_add(load_first(x + k, count), y, products[lane]);
        squares[lane] = multiply_add(y, y, squares[lane]);
      }
    };
    Index k = 0;
    for (; k + kLanes <= b.columns; k += kLanes) add(k, kLanes);
    if (k < b.columns) add(k, b.columns - k);
    const Vec square = sums_across(squares),
              entries = 2.0 - 2.0 * sums_across(products) / sqrt(square);
    const Vec kept =
        select((square > 0x1p-600) & (square < 0x1p600) & (entries > least), entries, splat(kNaN));
    all_trusted &= lanes_below(Vec{}, kept);
    store(out, kept);
  }
  return all_trusted == (1u << kLanes) - 1;
}

}  // namespace

bool measure_few_rows(const Table& a, const Table& b, const MetricSpec& metric, RowForm form,
                      Team& team, Output& output) {
  // Guarding the range gives the same entries, and costs less than a look at all of `b`.
  const bool is_small = b.rows <= Measure::kWidth && form <= RowForm::kFinite;
  const auto measure = make_measure(metric.name, metric.p, {a.columns, metric.weights},
                                    is_small && are_moderate(a, b));
  const double* rows[kFewRows];
  for (Index r = 0; r < a.rows; ++r) rows[r] = a.row(r);
  const Index cells = Measure::kWidth * a.columns;
  const double cycles_per_row = a.columns + a.rows * measure->cycles();

  const bool tries_angles = a.rows == 1 && form == RowForm::kUnit && a.columns >= 2 * kLanes &&
                            std::string_view(metric.name) == "sqeuclidean";

  std::atomic<bool> is_valid{true};
  const Index step = round_up(static_cast<Index>(1e5 / cycles_per_row) + 1, kRun);
  team.run_ranges(b.rows, step, cycles_per_row * b.rows, [&](Index left, Index end, int) {
    alignas(64) double on_stack[kCellsOnStack], entries[kFewRows][kRun];
    Buffer<double> on_heap;
    double* panels = cells <= kCellsOnStack ? on_stack : on_heap.reserve(cells);
    double* out[kFewRows];
    for (Index r = 0; r < a.rows; ++r) out[r] = entries[r];
    Vec faults{};
    for (; left < end; left += kRun) {
      const Index count = min(kRun, end - left);
      for (Index column = 0; column < count; column += Measure::kWidth) {
        if (tries_angles && measure_by_angle(rows[0], b, left + column, entries[1] + column)) {
          std::copy_n(entries[1] + column, Measure::kWidth, entries[0] + column);
          continue;
        }
        faults += pack_in_form(b, left + column, form, panels);
        measure->rows_with_panels({rows, a.rows}, panels, out, column, nullptr);
        // Trusted entries stand, so that none depends on its neighbours.
        for (Index j = column; tries_angles && j < column + Measure::kWidth; ++j)
          if (entries[1][j] > 0) entries[0][j] = entries[1][j];
      }
      for (Index r = 0; r < a.rows; ++r) output.write(r * b.rows + left, entries[r], count);
    }
    if (sum_of(faults) != 0) is_valid = false;
  });
  return is_valid;
}

}  // namespace fastmva
