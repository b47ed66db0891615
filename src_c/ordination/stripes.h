// Sums of matrices over the rows of a table, with the same bits for any number of threads.
#pragma once

#include <optional>

#include "base/simd.h"
#include "base/team.h"
#include "distance/api.h"

namespace fastmva::ordination {

// Some columns of a matrix, which is padded as below.
struct Block {
  double* values;
  Index width, stride;

  double* row(Index i) const { return values + i * stride; }
  Block from(Index first_row) const { return {row(first_row), width, stride}; }
};

// A matrix of zeros, at first, whose sides are padded so that register tiles need no edge cases.
class Padded {
 public:
  static constexpr Index kStep = 8;

  Padded() = default;
  Padded(Index rows, Index columns)
      : rows_(round_up(rows, kStep)),
        width_(columns),
        columns_(round_up(columns, kStep)),
        stride_(columns_ | kStep),  // an odd number of cache lines, to spread over the sets
        values_(rows_ * stride_) {
    clear();
  }
  explicit Padded(const Table& table) : Padded(table.rows, table.columns) {
    for (Index i = 0; i < table.rows; ++i) std::copy_n(table.row(i), table.columns, row(i));
  }

  Index width() const { return width_; }  // without the padding
  Index columns() const { return columns_; }
  Index stride() const { return stride_; }
  double* row(Index i) const { return values_.data() + i * stride_; }

  operator Block() const { return {row(0), width_, stride_}; }

  void clear() { std::fill(row(0), row(rows_), 0.0); }

  void add(const Padded& other) {
    for (Index k = 0; k < values_.size(); k += kLanes)
      store(&values_[k], load(&values_[k]) + load(&other.values_[k]));
  }

  void copy_corner(Index rows, Index columns, double* out) const {
    const double* from = row(0);
    for (const Index stride = stride_; rows > 0; --rows, from += stride, out += columns)
      for (Index j = 0; j < columns; j += kLanes) store_first(out + j, columns - j, load(from + j));
  }

 private:
  Index rows_ = 0, width_ = 0, columns_ = 0, stride_ = 0;
  Buffer<double> values_;
};

inline void mirror_upper(double* square, Index size) {
  for (Index i = 0; i < size; ++i)
    for (Index j = 0; j < i; ++j) square[i * size + j] = square[j * size + i];
}

// Deals bands of rows to a few stripes, each of which adds up a matrix of its own.
class Stripes {
 public:
  static constexpr Index kBand = 48;

  // If given, each stripe takes one run of at least so many items, which it can prefetch. If not,
  // the bands are dealt in turn, which evens out a triangle.
  using Runs = std::optional<Index>;

  Stripes(Index items, Index rows, Index columns, Runs runs = {})
      : items_(items), rows_(rows), columns_(columns), in_runs_(runs) {
    const Index least = max(kLeastItems, runs.value_or(0));
    Index count = 1;
    while (count < kMostStripes && 2 * count * least <= items) count *= 2;
    parts_.resize(count);
  }

  // Calls body(first, last, part, worker) for each band, and returns the parts as merged in order.
  template <class Body, class Merge>
  Padded fold(Team& team, double cycles, Body body, Merge merge) {
    const Index count = parts_.size();
    const Index bands_per_check = cycles * kBand < Team::kBriefCycles * items_ ? 64 : 1;
    team.run(count, cycles, [&](Index stripe, int worker) {
      parts_[stripe] = Padded(rows_, columns_);
      Index bands = 0;
      const Index run = in_runs_ ? round_up(divide_up(items_, count), kBand) : kBand;
      const Index end = in_runs_ ? min(items_, (stripe + 1) * run) : items_;
      for (Index first = stripe * run; first < end; first += in_runs_ ? kBand : count * kBand) {
        body(first, min(items_, first + kBand), parts_[stripe], worker);
        if (++bands % bands_per_check == 0) team.checkpoint();
      }
    });
    for (Index stripe = 1; stripe < count; ++stripe) merge(parts_[0], parts_[stripe]);
    return std::move(parts_[0]);
  }

  template <class Body>
  Padded sum(Team& team, double cycles, Body body) {
    return fold(team, cycles, body, [](Padded& total, const Padded& part) { total.add(part); });
  }

 private:
  static constexpr Index kMostStripes = 32, kLeastItems = 384;

  Index items_, rows_, columns_;
  bool in_runs_;
  std::vector<Padded> parts_;
};

}  // namespace fastmva::ordination
