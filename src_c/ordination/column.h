// A centred table of one column. A strip would fill one lane, so here lanes run down the rows.
#pragma once

#include "base/simd.h"
#include "ordination/api.h"

namespace fastmva::ordination {

class Column {
 public:
  explicit Column(const Centred& centred) : table_(centred.table) {
    if (const double* by = centred.centring) shift_ = by[0], weight_ = by[1], offset_ = by[2];
  }

  // From row i, with zeros from row `last`.
  FASTMVA_INLINE Vec read(Index i, Index last) const {
    const Vec given = table_.is_float32 ? read_as<float>(i, last) : read_as<double>(i, last);
    const Vec rows = lane_numbers<Vec>();
    return select(rows < double(last - i), (given - shift_) * weight_ - offset_, Vec{});
  }

 private:
  template <class T>
  FASTMVA_INLINE Vec read_as(Index i, Index last) const {
    const T* values = static_cast<const T*>(table_.values);
    if (table_.down == 1) return load_first(values + i, last - i);
    return lanewise<Vec>([&](int lane) { return values[min(i + lane, last - 1) * table_.down]; });
  }

  const View table_;
  double shift_ = 0, weight_ = 1, offset_ = 0;
};

}  // namespace fastmva::ordination
