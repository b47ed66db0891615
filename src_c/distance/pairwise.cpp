#include "distance/pairwise.h"

#include "distance/observations.h"
#include "distance/row_forms.h"
#include "distance/sparse.h"

namespace fastmva {

namespace {

// An array of float64 or float32 that notes whether all it is given is finite.
class Output {
 public:
  Output(void* values, bool is_float32, bool to_cosine = false)
      : values_(values), is_float32_(is_float32), to_cosine_(to_cosine) {}

  void write(Index offset, const double* from, Index count) {
    const bool finite = is_float32_ ? copy(from, count, static_cast<float*>(values_) + offset)
                                    : copy(from, count, static_cast<double*>(values_) + offset);
    if (!finite) all_finite_ = false;
  }
  bool all_finite() const { return all_finite_; }

 private:
  template <class T>
  bool copy(const double* from, Index count, T* to) const {
    const Vec limit = splat(std::is_same_v<T, float> ? 0x1.ffffffp127 : kInfinity);
    const Vec factor = splat(to_cosine_ ? 0.5 : 1), cap = splat(to_cosine_ ? 2 : kInfinity);
    unsigned finite = (1u << kLanes) - 1;
    const auto finish = [&](Vec entries) {
      finite &= lanes_below(entries, limit);
      return convert<T>(min(cap, factor * entries));
    };
    Index k = 0;
    for (; k + kLanes <= count; k += kLanes) store(to + k, finish(load(from + k)));
    if constexpr (std::is_same_v<T, double>) {
      store_first(to + k, count - k, finish(load_first(from + k, count - k)));
    } else {
      const auto rest = finish(load_first(from + k, count - k));
      for (int lane = 0; lane < count - k; ++lane) to[k + lane] = rest[lane];
    }
    return finite == (1u << kLanes) - 1;
  }

  void* values_;
  bool is_float32_, to_cosine_;
  std::atomic<bool> all_finite_{true};
};

// A table in the form that its metric takes.
struct FormedTable {
  FormedTable(const Table& given, RowForm form, Team& team) : table(given) {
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

// Where `b` is not known to be finite, each part is checked as it is first read, from the cache.
bool write_rectangle(const Source& source, Index height, const Table& b, bool checks_b,
                     double cycles, Team& team, Output& output) {
  const Index block_width = 8 * source.width(), across = divide_up(b.rows, block_width);
  const std::vector<Index> items = index_range(0, height);
  PerWorker<Tile> tiles(team);
  std::atomic<bool> b_is_finite{true};
  team.run(divide_up(height, Tile::kMaxRows) * across, cycles, [&](Index block, int worker) {
    const Index top = block / across * Tile::kMaxRows, start = block % across * block_width;
    const Items rows = Items(items).slice(top, min(height, top + Tile::kMaxRows));
    const Index end = min(b.rows, start + block_width);
    for (Index left = start; left < end && b_is_finite; left += source.width()) {
      if (left > start) team.checkpoint();
      const Index right = min(end, left + source.width());
      source.read(rows, left, right, tiles[worker]);
      if (checks_b && top == 0 && !is_finite({b.row(left), right - left, b.columns}))
        b_is_finite = false;
      for (Index r = 0; r < rows.size(); ++r)
        output.write(rows[r] * b.rows + left, tiles[worker].row(r) + left, right - left);
    }
  });
  return b_is_finite && output.all_finite();
}

}  // namespace

bool write_condensed(const Source& source, Team& team, const Matrix& condensed) {
  Output output(condensed.values, condensed.is_float32);
  return write_triangle(source, team, output);
}

bool pdist(const Host& host, const SourceSpec& spec, Steps steps, const Matrix& condensed) {
  if (steps.form == RowForm::kFinite && !is_finite(spec.table)) return false;
  Team team(host, cycles_per_pair(spec.table, spec.metric) * pairs_among(size_of(spec)));
  const FormedTable rows(spec.table, steps.form, team);
  if (!rows.is_valid) return false;
  const auto source =
      make_source({spec.matrix, rows.table, for_form(spec.metric, steps.form, spec.table)}, team);
  Output output(condensed.values, condensed.is_float32, steps.to_cosine);
  team.set_progress(0, 1);
  return write_triangle(*source, team, output);
}

bool cdist(const Host& host, const Table& a, const Table& b, const MetricSpec& metric, Steps steps,
           void* out, bool is_float32) {
  const bool is_unchecked = steps.form == RowForm::kFinite,
             checks_late = is_unchecked && has_few_rows(a);
  if (is_unchecked && !(is_finite(a) && (checks_late || is_finite(b)))) return false;
  // Packing a row of `b` costs about as much as measuring it against four of `a`.
  const double cycles = (a.rows + 4.0) * b.rows * cycles_per_pair(a, metric);
  Team team(host, cycles);
  const FormedTable rows(a, steps.form, team), columns(b, steps.form, team);
  if (!rows.is_valid || !columns.is_valid) return false;
  const auto source =
      make_observations(rows.table, columns.table, for_form(metric, steps.form, a), team);
  Output output(out, is_float32, steps.to_cosine);
  team.set_progress(0, 1);
  return write_rectangle(*source, a.rows, b, checks_late, cycles, team, output);
}

}  // namespace fastmva
