#include "ordination/squares.h"

#include "distance/entry_check.h"
#include "ordination/stripes.h"

namespace fastmva::ordination {

namespace {

constexpr int kRows = kRegisters / 4;
constexpr Index kColumns = Tile::kAlignment;

// The squared entries of a few rows and columns, with zeros outside the upper triangle.
class Patch {
 public:
  Patch(double weight, double constant) : weight_(weight), constant_(constant) {}

  // `rows` start at row `top` of the tile.
  void fill(const Tile& tile, Index top, Items rows, Index left, Index right) {
    first_row_ = rows[0], left_ = left, right_ = right;
    EntryCheck check = check_;
    const Vec weight = splat(weight_), constant = splat(constant_);
    const auto square = [&](Vec entries) {
      check.add(entries);
      const Vec changed = multiply_add(entries, weight, constant);
      return changed * changed;
    };
    for (Index r = 0; r < kRows; ++r) {
      const Index from = r < rows.size() ? min(right, max(left, rows[r] + 1)) : right;
      const double* row = tile.row(top + min(r, rows.size() - 1));
      if (right - from == kColumns) {
        FASTMVA_UNROLL
        for (Index k = 0; k < kColumns; k += kLanes) {
          prefetch(row + left + k + 2 * kColumns);
          store(squares_[r] + k, square(load(row + left + k)));
        }
        continue;
      }
      FASTMVA_UNROLL
      for (Index k = 0; k < kColumns; k += kLanes) store(squares_[r] + k, Vec{});
      for (Index j = from; j < right; j += kLanes)
        store_first(squares_[r] + (j - left), right - j, square(load_first(row + j, right - j)));
    }
    check_ = check;
  }

  // y += (S + S') x. Lanes run across the vectors, so an entry is read once for both its uses.
  void add_products(const Padded& x, Padded& y) const {
    const Index stride = x.stride(), width = right_ - left_;
    for (Index lane = 0; lane < x.columns(); lane += kLanes) {
      Vec own[kRows], sums[kRows] = {};
      FASTMVA_UNROLL
      for (int r = 0; r < kRows; ++r) own[r] = load(x.row(first_row_ + r) + lane);
      const double* from = x.row(left_) + lane;
      double* to = y.row(left_) + lane;
      for (Index k = 0; k < width; ++k, from += stride, to += stride) {
        const Vec other = load(from);
        Vec sum = load(to);
        FASTMVA_UNROLL
        for (int r = 0; r < kRows; ++r) {
          const Vec entry = splat(squares_[r][k]);
          sums[r] = multiply_add(entry, other, sums[r]);
          sum = multiply_add(entry, own[r], sum);
        }
        store(to, sum);
      }
      to = y.row(first_row_) + lane;
      FASTMVA_UNROLL
      for (int r = 0; r < kRows; ++r) store(to + r * stride, load(to + r * stride) + sums[r]);
    }
  }

  double largest() const { return check_.verdict(); }

 private:
  alignas(64) double squares_[kRows][kColumns];
  EntryCheck check_;
  double weight_, constant_;
  Index first_row_ = 0, left_ = 0, right_ = 0;
};

}  // namespace

double squares_times(const Host& host, const SourceSpec& spec, double weight, double constant,
                     const Table& vectors, double* out) {
  const Index size = size_of(spec);
  const double cycles =
      cycles_per_sweep(spec) + double(pairs_among(size)) * vectors.columns / kLanes;
  Team team(host, cycles);
  const auto source = make_source(spec, team);
  const std::vector<Index> items = index_range(0, size);
  const Padded x(vectors);
  PerWorker<Tile> tiles(team);
  PerWorker<Patch> patches(team, weight, constant);

  const auto add_band = [&](Index first, Index last, Padded& y, int worker) {
    const auto add_tile = [&](Items rows, Index left, Index right) {
      for (Index top = 0; top < rows.size(); top += kRows) {
        const Items some = rows.slice(top, min(rows.size(), top + kRows));
        for (Index from = max(left, some[0]); from < right; from += kColumns) {
          patches[worker].fill(tiles[worker], top, some, from, min(right, from + kColumns));
          patches[worker].add_products(x, y);
        }
      }
      team.checkpoint();
    };
    for_each_tile(*source, Items(items).slice(first, last), tiles[worker], add_tile);
  };
  Stripes stripes(size, size, vectors.columns);
  stripes.sum(team, cycles, add_band).copy_corner(size, vectors.columns, out);

  double largest = 0;
  for (int worker = 0; worker < team.size(); ++worker)
    largest = max(largest, patches[worker].largest());
  return largest;
}

}  // namespace fastmva::ordination
