// The small matrices that register tiles work on.
#pragma once

#include <algorithm>

#include "base/buffer.h"
#include "base/simd.h"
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

}  // namespace fastmva::ordination
