#include "distance/observations.h"

#include "distance/euclidean.h"

namespace fastmva {

// Ctrl-C is seen between tiles, so those of costly pairs are narrow.
static Index tile_width(const Measure& measure) {
  return measure.cycles() < 1000 ? 256 : Tile::kAlignment;
}

Observations::Observations(const Table& a, const Table& b, const MetricSpec& metric)
    : Observations(a, b, metric, make_measure(metric, a, b)) {}

Observations::Observations(const Table& a, const Table& b, const MetricSpec& metric,
                           std::unique_ptr<Measure> measure)
    : Source({b.rows, tile_width(*measure), measure->cycles(), true}),
      a_(a),
      b_(b),
      metric_(metric),
      measure_(std::move(measure)) {}

// Panels are packed as they are needed, which costs little and keeps no second copy of the table.
template <class ItemAt>
void Observations::measure(Span<const double*> rows, ItemAt item_at, Index count,
                           double* const* out, Tile& tile) const {
  const Index cells = Measure::kWidth * b_.columns;
  double* panels = tile.scratch<double>(cells + measure_->workspace());
  for (Index first = 0; first < count; first += Measure::kWidth) {
    for (Index lane = 0; lane < Measure::kWidth; lane += kLanes) {
      const Index start = min(first + lane, count - 1);
      const auto row_at = [&](Index k) { return b_.row(item_at(start + k)); };
      pack_panel(row_at, count - start, b_.columns, panels + lane * b_.columns);
    }
    measure_->rows_with_panels(rows, panels, out, first, panels + cells);
  }
}

void Observations::read(Items rows, Index left, Index right, Tile& tile) const {
  tile.make_room(rows.size(), left, right);
  const double* values[Tile::kMaxRows];
  double* out[Tile::kMaxRows];
  for (Index r = 0; r < rows.size(); ++r)
    values[r] = a_.row(rows[r]), out[r] = tile.own_row(r) + left;
  measure({values, rows.size()}, [&](Index k) { return left + k; }, right - left, out, tile);
}

void Observations::read_pairs(Items a, Items b, double* out, Tile& tile) const {
  double* left = tile.scratch<double>(2 * kLanes * a_.columns + measure_->workspace());
  double* right = left + kLanes * a_.columns;
  for (Index first = 0; first < a.size(); first += kLanes) {
    const Index count = a.size() - first;
    pack_panel([&](Index k) { return a_.row(a[first + k]); }, count, a_.columns, left);
    pack_panel([&](Index k) { return b_.row(b[first + k]); }, count, a_.columns, right);
    double values[kLanes];
    measure_->panel_with_panel(left, right, values, right + kLanes * a_.columns);
    store_first(out + first, count, load(values));
  }
}

void Observations::read_row(Index item, Items others, double* out, Tile& tile) const {
  const double* row = a_.row(item);
  const Index whole = others.size() / Measure::kWidth * Measure::kWidth;
  measure({&row, 1}, [&](Index k) { return others[k]; }, whole, &out, tile);
  double rest[Measure::kWidth], *to_rest = rest;
  const auto late_item = [&](Index k) { return others[whole + k]; };
  measure({&row, 1}, late_item, others.size() - whole, &to_rest, tile);
  std::copy_n(rest, others.size() - whole, out + whole);
}

std::unique_ptr<Source> Observations::subset(Items items, Team& team) const {
  Buffer<double> rows(items.size() * a_.columns);
  for (Index k = 0; k < items.size(); ++k)
    std::copy_n(a_.row(items[k]), a_.columns, &rows[k * a_.columns]);
  const Table table{rows.data(), items.size(), a_.columns};
  std::unique_ptr<Source> source = make_observations(table, table, metric_, team);
  static_cast<Observations&>(*source).own_rows_ = std::move(rows);
  return source;
}

std::unique_ptr<Source> make_observations(const Table& a, const Table& b, const MetricSpec& metric,
                                          Team& team) {
  if (suits_inner_products(a, b, metric, team))
    return std::make_unique<EuclideanObservations>(a, b, metric, team);
  return std::make_unique<Observations>(a, b, metric);
}

}  // namespace fastmva
