#include "distance/pairwise.h"

#include "distance/observations.h"

namespace fastmva {

namespace {

// An array of float64 or float32 that notes whether all it is given is finite.
class Output {
 public:
  Output(void* values, bool is_float32) : values_(values), is_float32_(is_float32) {}

  void write(Index offset, const double* from, Index count) {
    const bool finite = is_float32_ ? copy(from, count, static_cast<float*>(values_) + offset)
                                    : copy(from, count, static_cast<double*>(values_) + offset);
    if (!finite) all_finite_ = false;
  }
  bool all_finite() const { return all_finite_; }

 private:
  template <class T>
  static bool copy(const double* from, Index count, T* to) {
    const Vec limit = splat(std::is_same_v<T, float> ? 0x1.ffffffp127 : kInfinity);
    unsigned finite = (1u << kLanes) - 1;
    Index k = 0;
    for (; k + kLanes <= count; k += kLanes) {
      finite &= lanes_below(load(from + k), limit);
      store(to + k, convert<T>(load(from + k)));
    }
    finite &= lanes_below(load_first(from + k, count - k), limit);
    for (; k < count; ++k) to[k] = static_cast<T>(from[k]);
    return finite == (1u << kLanes) - 1;
  }

  void* values_;
  bool is_float32_;
  std::atomic<bool> all_finite_{true};
};

}  // namespace

bool write_condensed(const Source& source, Team& team, const Matrix& condensed) {
  Output output(condensed.values, condensed.is_float32);
  for_each_run(source, team, [&](Index i, Index from, Index to, const double* row, int) {
    output.write(condensed_row(source.size(), i) + from, row + from, to - from);
  });
  return output.all_finite();
}

bool pdist(const Host& host, const SourceSpec& spec, const Matrix& condensed) {
  Team team(host, cycles_per_sweep(spec));
  const auto source = make_source(spec, team);
  team.set_progress(0, 1);
  return write_condensed(*source, team, condensed);
}

bool cdist(const Host& host, const Table& a, const Table& b, const MetricSpec& metric, void* out,
           bool is_float32) {
  // Packing a row of `b` costs about as much as measuring it against four of `a`.
  const double cycles = (a.rows + 4.0) * b.rows * (2 + double(a.columns) / kLanes);
  Team team(host, cycles);
  const auto source = make_observations(a, b, metric, team);
  const Index block_width = 8 * source->width(), across = divide_up(b.rows, block_width);
  const std::vector<Index> items = index_range(0, a.rows);
  Output output(out, is_float32);
  PerWorker<Tile> tiles(team);
  team.set_progress(0, 1);
  team.run(divide_up(a.rows, Tile::kMaxRows) * across, cycles, [&](Index block, int worker) {
    const Index top = block / across * Tile::kMaxRows, start = block % across * block_width;
    const Items rows = Items(items).slice(top, min(a.rows, top + Tile::kMaxRows));
    for (Index left = start; left < min(b.rows, start + block_width); left += source->width()) {
      const Index right = min(b.rows, left + source->width());
      source->read(rows, left, right, tiles[worker]);
      for (Index r = 0; r < rows.size(); ++r)
        output.write(rows[r] * b.rows + left, tiles[worker].row(r) + left, right - left);
    }
  });
  return output.all_finite();
}

}  // namespace fastmva
