#include "distance/deviations.h"

#include "base/simd.h"
#include "base/team.h"

namespace fastmva {

namespace {

struct ColumnSummary {
  double low = kInfinity, high = -kInfinity;
  Index stored = 0, missing = 0;
  double origin = 0, scale = 1, mean = 0, squares = 0;

  // In these units nothing overflows, and a constant column is exactly 0.
  double moved(double value) const { return (value - origin) * scale; }

  void choose_units(Index rows) {
    if (stored < rows) low = min(low, 0.0), high = max(high, 0.0);
    if (low > high) return;
    origin = std::clamp(0.0, low, high);
    const double reach = max(high - origin, origin - low);
    scale = std::ldexp(1.0, -std::ilogb(std::clamp(reach, 0x1p-1000, 0x1p1000)));
  }
};

}  // namespace

void deviations(const Host& host, const SparseRows& table, double* origins, double* deviations) {
  Team team(host, 0);
  std::vector<ColumnSummary> columns(table.columns);
  const auto for_each_value = [&](auto visit) {
    for (Index i = 0; i < table.rows; ++i) {
      if (i % 256 == 255) team.checkpoint();
      const Index first = table.starts ? table.starts[i] : i * table.columns;
      const Index last = table.starts ? table.starts[i + 1] : first + table.columns;
      for (Index at = first; at < last; ++at)
        visit(columns[table.starts ? table.places[at] : at - first], table.values[at]);
    }
  };

  for_each_value([](ColumnSummary& column, double value) {
    column.low = min(value, column.low), column.high = max(value, column.high);
    ++column.stored, column.missing += std::isnan(value);
  });
  for (ColumnSummary& column : columns) column.choose_units(table.rows);
  for_each_value([](ColumnSummary& column, double value) {
    if (!std::isnan(value)) column.mean += column.moved(value);
  });
  for (ColumnSummary& column : columns) {
    column.mean /= double(table.rows - column.missing);
    column.squares = double(table.rows - column.stored) * column.mean * column.mean;
  }
  for_each_value([](ColumnSummary& column, double value) {
    const double gap = column.moved(value) - column.mean;
    if (!std::isnan(value)) column.squares += gap * gap;
  });
  for (const ColumnSummary& column : columns) {
    const double variance = column.squares / double(table.rows - column.missing - 1);
    *origins++ = column.origin;
    *deviations++ = variance > 0 ? std::sqrt(variance) / column.scale : 0;
  }
}

}  // namespace fastmva
