#include "distance/few_rows.h"

#include "distance/row_forms.h"

namespace fastmva {

namespace {

constexpr Index kRun = 4 * Measure::kWidth;  // rows of `b` between writes
constexpr Index kCellsOnStack = 2048;

// Rows from `first`, as the measure takes them.
bool pack_in_form(const Table& b, Index first, RowForm form, double* panels) {
  const Index width = columns_in_form(form, b.columns);
  bool is_valid = true;
  for (Index lane = 0; lane < Measure::kWidth; lane += kLanes) {
    const Index start = min(first + lane, b.rows - 1), count = b.rows - start;
    pack_panel([&](Index k) { return b.row(start + k); }, count, b.columns, panels + lane * width);
  }
  if (form == RowForm::kAsGiven) return true;
  if (form == RowForm::kFinite) return is_finite({panels, Measure::kWidth, width});
  for (Index lane = 0; lane < Measure::kWidth; lane += kLanes)
    is_valid &= transform_panel(panels + lane * width, b.columns, form);
  return is_valid;
}

}  // namespace

bool measure_few_rows(const Table& a, const Table& b, const MetricSpec& metric, RowForm form,
                      Team& team, Output& output) {
  // Guarding the range gives the same entries, and costs less than a look at all of `b`.
  const bool is_small = b.rows <= Measure::kWidth && form <= RowForm::kFinite;
  const auto measure = make_measure(metric.name, metric.p, {a.columns, metric.weights},
                                    is_small && is_moderate(a) && is_moderate(b));
  const double* rows[kFewRows];
  for (Index r = 0; r < a.rows; ++r) rows[r] = a.row(r);
  const Index cells = Measure::kWidth * a.columns;
  const double cycles_per_row = a.columns + a.rows * measure->cycles();

  std::atomic<bool> is_valid{true};
  const Index step = round_up(static_cast<Index>(1e5 / cycles_per_row) + 1, kRun);
  team.run_ranges(b.rows, step, cycles_per_row * b.rows, [&](Index left, Index end, int) {
    alignas(64) double on_stack[kCellsOnStack], entries[kFewRows][kRun];
    Buffer<double> on_heap;
    double* panels = cells <= kCellsOnStack ? on_stack : on_heap.reserve(cells);
    double* out[kFewRows];
    for (Index r = 0; r < a.rows; ++r) out[r] = entries[r];
    for (; left < end && is_valid; left += kRun) {
      const Index count = min(kRun, end - left);
      for (Index column = 0; column < count; column += Measure::kWidth) {
        if (!pack_in_form(b, left + column, form, panels)) is_valid = false;
        measure->rows_with_panels({rows, a.rows}, panels, out, column, nullptr);
      }
      for (Index r = 0; r < a.rows; ++r) output.write(r * b.rows + left, entries[r], count);
    }
  });
  return is_valid;
}

}  // namespace fastmva
