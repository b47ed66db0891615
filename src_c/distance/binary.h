// Coefficients of presence and absence, from the counts of columns in which both rows (a), only
// the first (b), only the second (c) and neither (d) has a value other than zero.
#pragma once

#include "distance/measure.h"

namespace fastmva {

class Coefficient {
 public:
  // The multiples of a, b + c and d in a sum.
  struct Terms {
    double both, one, neither;

    FASTMVA_INLINE Vec of(Vec a, Vec b_and_c, Vec d) const {
      return multiply_add(splat(both), a, multiply_add(splat(one), b_and_c, neither * d));
    }
  };

  // A coefficient's name gives 1 - s; after "similarity ", it gives s.
  explicit Coefficient(std::string_view name);

  FASTMVA_INLINE Vec operator()(Vec a, Vec b, Vec c, Vec d) const {
    if (nonlinear_) {
      const Vec value = nonlinear_(a, b, c, d);
      return is_complement_ ? 1.0 - value : value;
    }
    const Vec below = below_.of(a, b + c, d);
    return select(below > 0.0, above_.of(a, b + c, d) / below, splat(if_empty_));
  }

  // From a, the counts of each row, and the number of columns.
  FASTMVA_INLINE Vec from_margins(Vec a, Vec first, Vec second, double columns) const {
    return (*this)(a, first - a, second - a, columns - (first + second - a));
  }

 private:
  Terms above_{}, below_{};
  double if_empty_ = 0;
  Vec (*nonlinear_)(Vec a, Vec b, Vec c, Vec d) = nullptr;
  bool is_complement_ = false;
};

// On rows of RowForm::kBits that hold `bits` each.
std::unique_ptr<Measure> make_packed_measure(Coefficient coefficient, double bits, Columns columns);

// On plain rows, which may have weights and missing cells.
std::unique_ptr<Measure> make_counting_measure(Coefficient coefficient, Columns columns);

}  // namespace fastmva
