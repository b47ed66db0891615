// One source of dissimilarities, stored or computed. Every method that takes `data` reads this.
#pragma once

#include <algorithm>
#include <memory>

#include "base/buffer.h"
#include "base/simd.h"
#include "base/team.h"
#include "distance/api.h"

namespace fastmva {

using Items = Span<Index>;

// Row i of a condensed matrix, indexed by column, starts here.
constexpr Index condensed_row(Index size, Index i) { return i * size - i * (i + 3) / 2 - 1; }
constexpr Index pairs_among(Index size) { return size * (size - 1) / 2; }

// The matrix of up to this many items stays in a processor's cache, as a rule.
constexpr Index kCachedItems = 2500;

// Some rows of dissimilarities, over a range of columns. A worker keeps one and reuses it.
class Tile {
 public:
  Tile() {}  // leaves the rows unset, where `= default` would have them zeroed
  static constexpr Index kMaxRows = 96;
  // A tile starts at a multiple of this, which suits the panels of every instruction set.
  static constexpr Index kAlignment = 64;

  // Indexed by the column's own number, not by its place in the tile.
  const double* row(Index r) const { return rows_[r]; }

  // Set by a reader that looks only right of the diagonal. A source may then leave the rest unset.
  bool is_upper = false;

  // ---- For sources: point the rows at stored values, or fill rows of the tile's own. ----

  void point(Index r, const double* row) { rows_[r] = row; }

  void make_room(Index rows, Index left, Index right) {
    stride_ = round_up(right - left, kAlignment) + kLanes;  // odd, to spread over the cache's sets
    origin_ = values_.reserve(rows * stride_) - left;
    for (Index r = 0; r < rows; ++r) rows_[r] = own_row(r);
  }
  double* own_row(Index r) const { return origin_ + r * stride_; }

  template <class T>
  T* scratch(Index count) {
    return reinterpret_cast<T*>(scratch_.reserve(count * sizeof(T)));
  }

  // What a source that reads another source keeps between its tiles.
  template <class T>
  T& workspace() {
    if (!dynamic_cast<Holder<T>*>(workspace_.get())) workspace_ = std::make_unique<Holder<T>>();
    return static_cast<Holder<T>&>(*workspace_).value;
  }

 private:
  struct AnyHolder {
    virtual ~AnyHolder() = default;
  };
  template <class T>
  struct Holder : AnyHolder {
    T value;
  };

  std::unique_ptr<AnyHolder> workspace_;
  const double* rows_[kMaxRows];
  Buffer<double> values_;
  Buffer<char> scratch_;
  double* origin_ = nullptr;
  Index stride_ = 0;
};

struct Sieve;

class Source {
 public:
  struct Shape {
    Index size;        // of the set of items; in a rectangular source, of the columns
    Index width;       // of the tiles that it reads best; a multiple of Tile::kAlignment
    double cycles;     // the rough cost of an entry
    bool is_computed;  // if not, a tile holds only the entries right of the diagonal
    bool is_on_disk = false;
  };

  explicit Source(Shape shape) : shape_(shape) {}
  virtual ~Source() = default;

  Index size() const { return shape_.size; }
  Index width() const { return shape_.width; }
  bool is_computed() const { return shape_.is_computed; }
  bool is_on_disk() const { return shape_.is_on_disk; }
  double cycles() const { return shape_.cycles; }
  // The cost of an entry of `read_row`, which packs a row for it or misses the cache.
  double cycles_in_row() const {
    return is_computed() ? 4 * cycles() : size() > kCachedItems ? 10 : 2;
  }
  double cycles_per_sweep() const { return cycles() * pairs_among(size()); }

  // Up to Tile::kMaxRows ascending rows, over columns [left, right), at most `width()` of them.
  virtual void read(Items rows, Index left, Index right, Tile& tile) const = 0;

  // The same after `prepare_screen`; if that returned true, entries may be up to 1% too low.
  virtual bool prepare_screen(Team&) { return false; }
  virtual void screen(Items rows, Index left, Index right, Tile& tile) const {
    read(rows, left, right, tile);
  }

  // Screens a tile, and adds its hits right of the diagonal to the sieve, with a few to spare.
  virtual void sift(Items rows, Index left, Index right, Sieve& sieve, Tile& tile) const;

  // out[k] is the entry of a[k] and b[k], which differ. Here and below, `tile` is only workspace.
  virtual void read_pairs(Items a, Items b, double* out, Tile& tile) const = 0;

  // out[k] is the entry of `item` and others[k]; `others` never descend; the diagonal is arbitrary.
  virtual void read_row(Index item, Items others, double* out, Tile& tile) const = 0;

  // The source among the given items, in that order. Only computed sources have one.
  virtual std::unique_ptr<Source> subset(Items, Team&) const { return nullptr; }

 private:
  Shape shape_;
};

std::unique_ptr<Source> make_source(const SourceSpec& spec, Team& team);

// The rough cost of reading every entry once, known before the source is made.
double cycles_per_sweep(const SourceSpec& spec);
inline Index size_of(const SourceSpec& spec) {
  return spec.matrix.values ? spec.matrix.size : spec.table.rows;
}

// Source::read_row, shared among the team if the row is long.
inline void read_row(const Source& source, Index item, Items others, double* out,
                     PerWorker<Tile>& tiles, Team& team) {
  const double cycles = source.cycles_in_row() * others.size();
  team.run_ranges(others.size(), 1024, cycles, [&](Index first, Index last, int worker) {
    source.read_row(item, others.slice(first, last), out + first, tiles[worker]);
  });
}

enum class Precision { kExact, kScreen };

// Calls use(rows, left, right) for each tile of the ascending `rows` that reaches right of the
// diagonal, from left to right. Rows that start beyond a tile's columns are left out of it.
template <class Use>
void for_each_tile_range(const Source& source, Items rows, Use use) {
  const Index start = (rows[0] + 1) / Tile::kAlignment * Tile::kAlignment;
  for (Index left = start; left < source.size(); left += source.width()) {
    const Index right = std::min(source.size(), left + source.width());
    const Index reaching = std::lower_bound(rows.begin(), rows.end(), right - 1) - rows.begin();
    for (Index first = 0; first < reaching; first += Tile::kMaxRows)
      use(rows.slice(first, std::min(reaching, first + Tile::kMaxRows)), left, right);
  }
}

// Calls use(some) for the runs of `rows` that are best read together: on a disk, one at a time.
template <class Use>
void for_each_band(const Source& source, Items rows, Use use) {
  const Index step = source.is_on_disk() ? 1 : rows.size();
  for (Index first = 0; first < rows.size(); first += step) use(rows.slice(first, first + step));
}

// As for_each_tile_range, with `tile` holding each.
template <class Use>
void for_each_tile(const Source& source, Items rows, Tile& tile, Use use,
                   Precision precision = Precision::kExact) {
  for_each_tile_range(source, rows, [&](Items some, Index left, Index right) {
    precision == Precision::kExact ? source.read(some, left, right, tile)
                                   : source.screen(some, left, right, tile);
    use(some, left, right);
  });
}

// Calls use(i, from, to, row, worker) for runs of columns that cover the upper triangle once.
// One worker sees all of rows [b, b + Tile::kMaxRows), b a multiple of that, each left to right.
template <class Use>
void for_each_run(const Source& source, Team& team, Use use) {
  PerWorker<Tile> tiles(team);
  const std::vector<Index> items = index_range(0, source.size());
  const auto read_rows = [&](Index first, Index last, int worker) {
    Tile& tile = tiles[worker];
    tile.is_upper = true;
    const auto use_tile = [&](Items rows, Index left, Index right) {
      for (Index r = 0; r < rows.size(); ++r)
        use(rows[r], std::max(left, rows[r] + 1), right, tile.row(r), worker);
      if (source.is_computed() && right < source.size()) team.checkpoint();
    };
    for_each_band(source, Items(items).slice(first, last),
                  [&](Items rows) { for_each_tile(source, rows, tile, use_tile); });
  };
  team.run_ranges(source.size(), Tile::kMaxRows, source.cycles_per_sweep(), read_rows);
}

}  // namespace fastmva
