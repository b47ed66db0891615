// Lower bounds on squared distances from rows to centres, as |x|^2 + |c|^2 - 2 x.c in float32.
//
// A sum of d products errs by at most d u (|x|^2 + |c|^2), u being the unit roundoff (Higham 2002,
// "Accuracy and Stability of Numerical Algorithms", section 3.1), so the norms are lowered by that
// share. Lanes run across rows, which makes a search for the nearest centre vertical.
#pragma once

#include "partition/points.h"

namespace fastmva::partitioning {

using Floats = Vector<float>;
constexpr int kPanelRows = kLanesOf<float>;
constexpr int kCentresAtOnce = 8;
constexpr float kOutOfReach = 0x1p100f;  // a squared distance beyond any within the table
constexpr float kUnderflow = 0x1p-100f;  // more than products can lose to it

// The screen's error, as a share of the two squared norms. The 16 covers the other roundings.
inline float screen_error(Index columns) { return float(std::expm1((columns + 16) * 0x1p-24)); }

// Some rows of the screen, transposed: one vector for each column.
class Panel {
 public:
  explicit Panel(Index columns) : values_(round_up(columns, kPanelRows) * kPanelRows) {}

  Floats column(Index c) const { return load(&values_[c * kPanelRows]); }

  // Columns travel in pairs, as doubles, and are then parted (on a little-endian processor).
  template <class RowAt>
  FASTMVA_INLINE void pack(const Points& points, RowAt row_at) {
    const Index columns = points.columns();
    const float* table = points.screen_row(0);
    for (Index c = 0; c < columns; c += kPanelRows) {
      Vec even[kLanes], odd[kLanes];
      FASTMVA_UNROLL
      for (int k = 0; k < kLanes; ++k) {
        even[k] = bit_cast<Vec>(load(table + row_at(2 * k) * columns + c));
        odd[k] = bit_cast<Vec>(load(table + row_at(2 * k + 1) * columns + c));
      }
      transpose(even), transpose(odd);
      float* out = &values_[c * kPanelRows];
      FASTMVA_UNROLL
      for (int k = 0; k < kLanes; ++k) {
        if (c + 2 * k >= columns) break;
        constexpr std::int64_t kLow = 0xffffffff;
        const IntVec a = bit_cast<IntVec>(even[k]), b = bit_cast<IntVec>(odd[k]);
        store(out + 2 * k * kPanelRows, bit_cast<Floats>((a & kLow) | b << 32));
        store(out + (2 * k + 1) * kPanelRows, bit_cast<Floats>((a >> 32 & kLow) | (b & ~kLow)));
      }
    }
  }

 private:
  Buffer<float> values_;
};

// Centres in numbered slots, ready to be measured. An empty slot is out of reach.
class Screen {
 public:
  Screen(const Points& points, Index slots)
      : frame_(points.frame()),
        columns_(points.columns()),
        error_(screen_error(columns_)),
        values_(slots * columns_),
        norms_(slots, kOutOfReach),
        lowered_norms_(norms_),
        scratch_(columns_) {}

  float error() const { return error_; }
  float norm(Index slot) const { return norms_[slot]; }

  void place(Index slot, const double* centre) {
    const double norm = frame_.to_screen(centre, scratch_.data());
    const bool is_near = norm < kOutOfReach;  // a centre that the user gave may be anywhere
    norms_[slot] = is_near ? float(norm) : float(kInfinity);
    lowered_norms_[slot] = is_near ? float(norm) * (1 - error_) - kUnderflow : kOutOfReach / 4;
    const Index place = slot % kCentresAtOnce;
    float* out = &values_[(slot - place) * columns_ + place];
    for (Index c = 0; c < columns_; ++c) out[c * kCentresAtOnce] = is_near ? -2 * scratch_[c] : 0;
  }

  // From the panel's rows to the slots that start at `first`, a multiple of kCentresAtOnce.
  FASTMVA_INLINE void measure(const Panel& panel, Floats row_norms, Index first,
                              Floats (&bounds)[kCentresAtOnce]) const {
    const float* centres = &values_[first * columns_];
    Floats sums[kCentresAtOnce] = {};
    for (Index c = 0; c < columns_; ++c, centres += kCentresAtOnce) {
      const Floats column = panel.column(c);
      FASTMVA_UNROLL
      for (int s = 0; s < kCentresAtOnce; ++s)
        sums[s] = multiply_add(column, splat(centres[s]), sums[s]);
    }
    const Floats lowered = row_norms * (1 - error_);
    FASTMVA_UNROLL
    for (int s = 0; s < kCentresAtOnce; ++s)
      bounds[s] = sums[s] + (lowered + lowered_norms_[first + s]);
  }

 private:
  const Frame& frame_;
  const Index columns_;
  const float error_;
  std::vector<float> values_, norms_, lowered_norms_, scratch_;
};

}  // namespace fastmva::partitioning
