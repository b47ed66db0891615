#include "distance/pairwise.h"

#include "distance/few_rows.h"
#include "distance/observations.h"
#include "distance/row_forms.h"
#include "distance/sparse.h"

namespace fastmva {

namespace {

// A table in the form that its metric takes.
struct FormedTable {
  FormedTable(const Table& given, RowForm form, Team& team) : table(given) {
    if (form == RowForm::kFinite) is_valid = in_all_rows(given, is_finite, team);
    if (form == RowForm::kAsGiven || form == RowForm::kFinite) return;
    table.columns = columns_in_form(form, given.columns);
    table.values = storage.reserve(table.rows * table.columns);
    is_valid = transform_rows(given, {form, nullptr, 1, nullptr}, storage.data(), team);
  }

  Table table;
  Buffer<double> storage;
  bool is_valid = true;
};

MetricSpec for_form(MetricSpec metric, RowForm form, const Table& given) {
  if (form == RowForm::kBits) metric.p = double(given.columns);
  return metric;
}

double cycles_per_pair(const Table& table, const MetricSpec& metric) {
  return metric.sparse ? cycles_per_sparse_pair(*metric.sparse)
                       : 2 + double(table.columns) / kLanes;
}

bool write_triangle(const Source& source, Team& team, Output& output) {
  for_each_run(source, team, [&](Index i, Index from, Index to, const double* row, int) {
    output.write(condensed_row(source.size(), i) + from, row + from, to - from);
  });
  return output.all_finite();
}

// Copies what rows [top, last) hold of columns [left, right) to below the diagonal.
void mirror_tile(double* square, Index size, Index top, Index last, Index left, Index right) {
  for (Index j = max(left, top); j < right; j += kLanes)
    for (Index i = top; i < min(last, j + 1); i += kLanes) {
      if (i < j && j + kLanes <= right) {
        transpose(square + i * size + j, size, square + j * size + i, size);
        continue;
      }
      for (Index b = j; b < min(right, j + kLanes); ++b)
        for (Index a = i; a < min(b, i + kLanes); ++a) square[b * size + a] = square[a * size + b];
    }
}

// Each tile is written above the diagonal, and mirrored while it is in the cache.
bool write_square(const Source& source, Team& team, Output& output, double* square) {
  const Index size = source.size();
  const std::vector<Index> items = index_range(0, size);
  PerWorker<Tile> tiles(team);
  const auto write_band = [&](Index top, Index last, int worker) {
    Tile& tile = tiles[worker];
    tile.is_upper = true;
    const double zero = 0;
    for (Index i = top; i < last; ++i) output.write(i * size + i, &zero, 1);
    for_each_tile(source, Items(items).slice(top, last), tile,
                  [&](Items rows, Index left, Index right) {
                    for (Index r = 0; r < rows.size(); ++r) {
                      const Index from = max(left, rows[r] + 1);
                      output.write(rows[r] * size + from, tile.row(r) + from, right - from);
                    }
                    mirror_tile(square, size, top, last, left, right);
                    team.checkpoint();
                  });
  };
  team.run_ranges(size, Tile::kMaxRows, source.cycles_per_sweep(), write_band);
  return output.all_finite();
}

bool write_rectangle(const Source& source, Index height, double cycles, Team& team,
                     Output& output) {
  const Index width = source.size();
  const Index block_width = 8 * source.width(), across = divide_up(width, block_width);
  // Few blocks are made even, for no entry depends on its block.
  const Index bands = round_up(divide_up(height, Tile::kMaxRows), across > 1 ? 1 : team.size());
  const Index band = min(Tile::kMaxRows, round_up(divide_up(height, bands), 6));
  const std::vector<Index> items = index_range(0, height);
  PerWorker<Tile> tiles(team);
  team.run(divide_up(height, band) * across, cycles, [&](Index block, int worker) {
    const Index top = block / across * band, start = block % across * block_width;
    const Items rows = Items(items).slice(top, min(height, top + band));
    const Index end = min(width, start + block_width);
    for (Index left = start; left < end; left += source.width()) {
      if (left > start) team.checkpoint();
      const Index right = min(end, left + source.width());
      source.read(rows, left, right, tiles[worker]);
      for (Index r = 0; r < rows.size(); ++r)
        output.write(rows[r] * width + left, tiles[worker].row(r) + left, right - left);
    }
  });
  return output.all_finite();
}

}  // namespace

bool write_condensed(const Source& source, Team& team, const Matrix& condensed) {
  Output output(condensed.values, condensed.is_float32);
  return write_triangle(source, team, output);
}

bool pdist(const Host& host, const SourceSpec& spec, Steps steps, const Matrix& out) {
  Team team(host, cycles_per_pair(spec.table, spec.metric) * pairs_among(size_of(spec)));
  const FormedTable rows(spec.table, steps.form, team);
  if (!rows.is_valid) return false;
  const auto source =
      make_source({spec.matrix, rows.table, for_form(spec.metric, steps.form, spec.table)}, team);
  Output output(out.values, out.is_float32, steps);
  team.set_progress(0, 1);
  if (out.is_square) return write_square(*source, team, output, static_cast<double*>(out.values));
  return write_triangle(*source, team, output);
}

bool cdist(const Host& host, const Table& a, const Table& b, const MetricSpec& metric, Steps steps,
           void* out, bool is_float32) {
  // Packing a row of `b` costs about as much as measuring it against four of `a`.
  const double cycles = (a.rows + 4.0) * b.rows * cycles_per_pair(a, metric);
  Team team(host, cycles);
  const MetricSpec kernel = for_form(metric, steps.form, a);
  Output output(out, is_float32, steps);
  const bool is_few = a.rows <= kFewRows && !metric.sparse && !metric.root;
  const RowForm late_form = is_few && steps.form != RowForm::kBits ? steps.form : RowForm::kAsGiven;
  const FormedTable rows(a, steps.form, team);
  const FormedTable columns(b, late_form == steps.form ? RowForm::kAsGiven : steps.form, team);
  if (!rows.is_valid || !columns.is_valid) return false;
  team.set_progress(0, 1);
  if (is_few)
    return measure_few_rows(rows.table, columns.table, kernel, late_form, team, output) &&
           output.all_finite();
  return write_rectangle(*make_observations(rows.table, columns.table, kernel, team), a.rows,
                         cycles, team, output);
}

}  // namespace fastmva
