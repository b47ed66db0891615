// The step that every fold shares: the rows of a few groups, against the groups of some columns.
#pragma once

#include "hierarchy/linkage/groups.h"

namespace fastmva {

// Rows are folded first, along the vectors. Each square of lanes is then transposed, so that one
// vector operation folds a column into its group for kLanes groups of rows at once.
class Strip {
 public:
  // Makes room for `rows` groups against the groups [first, last), all at 0.
  void reset(Index rows, Index first, Index last) {
    first_ = first, stride_ = (round_up(last - first, kLanes) + kLanes) * kLanes;
    const Index size = divide_up(rows, kLanes) * stride_;
    std::fill_n(totals_.reserve(size), size, 0.0);
  }

  // The totals of rows [r, r + kLanes) with a group, r being a multiple of kLanes.
  double* totals(Index r, Index group) const {
    return &totals_[r / kLanes * stride_ + (group - first_) * kLanes];
  }

  // The same rows with groups [group, group + kLanes), a vector for each row.
  FASTMVA_INLINE void load_square(Index r, Index group, Vec (&square)[kLanes]) const {
    FASTMVA_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) square[lane] = load(totals(r, group + lane));
    transpose(square);
  }

  // Folds in the entries of the ascending groups `rows` with units [from, to). Of a stored source,
  // that is those right of its diagonal.
  template <class Fold>
  void add(const Source& source, const Groups& groups, Items rows, Index from, Index to,
           Precision precision, Team& team) {
    list_members(groups, rows);
    const Index width = source.width(), stride = width + 2 * kLanes;
    const Index size = round_up(rows.size(), kLanes) * stride;
    if (size > sums_.size()) std::fill_n(sums_.reserve(size), size, 0.0);

    for (Index left = from / Tile::kAlignment * Tile::kAlignment; left < to; left += width) {
      const Index right = min(to, left + width);
      const Index reaching =
          source.is_computed()
              ? units_.size()
              : std::lower_bound(units_.begin(), units_.end(), right - 1) - units_.begin();
      for (Index first = 0; first < reaching; first += Tile::kMaxRows) {
        const Items some = Items(units_).slice(first, min(reaching, first + Tile::kMaxRows));
        if (source.is_computed()) team.checkpoint();
        precision == Precision::kExact ? source.read(some, left, right, tile_)
                                       : source.screen(some, left, right, tile_);
        for (Index r = 0; r < some.size(); ++r) {
          const Index start = max(max(left, from), source.is_computed() ? 0 : some[r] + 1);
          const double* next_row = r + 1 < some.size() ? tile_.row(r + 1) : tile_.row(0) + width;
          add_row<Fold>(tile_.row(r), next_row, groups.weights[some[r]], groups.weights.data(),
                        start, right, &sums_[owners_[first + r] * stride] - left);
        }
      }
      for (Index r = 0; r < rows.size(); r += kLanes)
        add_columns<Fold>(&sums_[r * stride] - left, stride, groups.labels.data(), max(left, from),
                          right, totals(r, 0));
    }
  }

 private:
  void list_members(const Groups& groups, Items rows) {
    units_.clear();
    for (const Index group : rows)
      units_.insert(units_.end(), groups.of(group).begin(), groups.of(group).end());
    std::sort(units_.begin(), units_.end());
    owners_.clear();
    for (const Index unit : units_)
      owners_.push_back(std::lower_bound(rows.begin(), rows.end(), groups.labels[unit]) -
                        rows.begin());
  }

  template <class Fold>
  static void add_row(const double* row, const double* next_row, double weight,
                      const double* weights, Index j, Index end, double* sums) {
    const auto add = [&](Vec entries) {
      store(sums + j,
            Fold::combine(load(sums + j), Fold::weigh(weight, load(weights + j), entries)));
    };
    if (const Index ragged = min(end - j, -j & (kLanes - 1)); ragged > 0)
      add(load_first(row + j, ragged)), j += ragged;
    for (; j + kLanes <= end; j += kLanes) prefetch_far(next_row + j), add(load(row + j));
    if (j < end) add(load_first(row + j, end - j));
  }

  // Leaves the sums at 0 for the next tile.
  template <class Fold>
  static void add_columns(double* sums, Index stride, const std::int32_t* labels, Index from,
                          Index to, double* totals) {
    for (Index j = from / kLanes * kLanes; j < to; j += kLanes) {
      Vec square[kLanes];
      FASTMVA_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        square[lane] = load(sums + lane * stride + j);
        store(sums + lane * stride + j, Vec{});
      }
      transpose(square);
      const bool is_whole = j >= from && j + kLanes <= to;
      FASTMVA_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        if (!is_whole && (j + lane < from || j + lane >= to)) continue;
        double* total = totals + Index{labels[j + lane]} * kLanes;
        store(total, Fold::combine(load(total), square[lane]));
      }
    }
  }

  Index first_ = 0, stride_ = 0;
  Buffer<double> totals_, sums_;
  std::vector<Index> units_, owners_;
  Tile tile_;
};

}  // namespace fastmva
