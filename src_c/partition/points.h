// A table as k-means sees it: in float64, which decides, and in a float32 copy, which screens.
#pragma once

#include "base/simd.h"
#include "base/team.h"
#include "partition/api.h"

namespace fastmva::partitioning {

using Label = std::int32_t;

// Float64 points, each padded with zeros to whole vectors.
class PointArray {
 public:
  PointArray(Index count, Index columns)
      : width_(round_up(columns, kLanes)), values_(count * width_) {
    std::fill_n(values_.data(), count * width_, 0.0);
  }

  Index width() const { return width_; }
  double* operator[](Index k) const { return &values_[k * width_]; }

 private:
  Index width_;
  Buffer<double> values_;
};

// Between padded points. A few columns are summed in order, so near ties fall as they do in R.
FASTMVA_INLINE double squared_distance(const double* a, const double* b, Index columns) {
  if (columns < 12) {
    double sum = 0;
    for (Index c = 0; c < columns; ++c) sum += (a[c] - b[c]) * (a[c] - b[c]);
    return sum;
  }
  Vec sums{};
  for (Index c = 0; c < columns; c += kLanes) {
    const Vec difference = load(a + c) - load(b + c);
    sums += difference * difference;
  }
  return sum_of(sums);
}

// The coordinates that k-means works in, fitted to a table. Unless columns are scaled they cost no
// digit: only a column far from zero is shifted, and all are magnified by one power of two.
class Frame {
 public:
  Frame(const Rows& rows, const double* scales, Team& team);

  double magnification() const { return magnification_; }
  // What a distance is multiplied by on its way to the screen.
  double screen_scale() const { return screen_scale_; }

  // Row i as a padded point, and back.
  void enter(const Rows& rows, Index i, double* point) const;
  void leave(const double* point, double* row) const;

  // Writes a point as the screen sees it, and returns its squared norm there.
  double to_screen(const double* point, float* out) const;

 private:
  Index columns_;
  std::vector<double> origin_, factors_, middle_;
  double magnification_ = 1, screen_scale_ = 1;
};

class Points {
 public:
  Points(const Rows& rows, const double* weights, const Frame& frame, Team& team);

  const Frame& frame() const { return frame_; }
  Index size() const { return rows_.count; }
  Index columns() const { return rows_.columns; }
  double weight(Index i) const { return weights_ ? weights_[i] : 1; }
  double heaviest() const { return heaviest_; }

  // Every pass over the rows takes them in the same blocks, of a multiple of 64.
  Index block_size() const { return block_size_; }
  Index blocks() const { return divide_up(size(), block_size_); }
  Index block_start(Index block) const { return min(size(), block * block_size_); }

  void read(Index i, double* point) const { frame_.enter(rows_, i, point); }
  void prefetch_row(Index i) const {
    const Index bytes = columns() * (rows_.is_float32 ? 4 : 8);
    const char* row = static_cast<const char*>(rows_.values) + i * bytes;
    prefetch(row), prefetch(row + min<Index>(bytes - 1, 64)),
        prefetch(row + min<Index>(bytes - 1, 128));
  }

  // A vector may be loaded from any column of a row, and from any norm.
  const float* screen_row(Index i) const { return &screen_rows_[i * columns()]; }
  void prefetch_screen_row(Index i) const {
    prefetch(screen_row(i)), prefetch(screen_row(i) + min<Index>(columns(), 32) - 1);
  }
  const float* screen_norms() const { return screen_norms_.data(); }

 private:
  const Rows rows_;
  const double* weights_;
  const Frame& frame_;
  const double heaviest_;
  const Index block_size_;
  Buffer<float> screen_rows_, screen_norms_;
};

// The number of distinct rows, or `enough` if there are more.
Index count_distinct(const Rows& rows, Index enough, Team& team);

}  // namespace fastmva::partitioning
