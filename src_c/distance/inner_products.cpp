#include "distance/inner_products.h"

#include "distance/centre.h"

namespace fastmva {

double farthest_from(const double* centre, const Table& table, const double* factors) {
  Vec farthest{};
  for (Index i = 0; i < table.rows; ++i)
    for (Index k = 0; k < table.columns; k += kLanes) {
      const Index rest = table.columns - k;
      const Vec gap = abs(load_first(table.row(i) + k, rest) - load_first(centre + k, rest));
      farthest = max(farthest, factors ? gap * load_first(factors + k, rest) : gap);
    }
  return max_of(farthest);
}

template <class T>
InnerProducts<T>::InnerProducts(const Points& a, const Points& b, Team& team)
    : a_(a),
      columns_(b.table.columns),
      centre_(central_values(b.table.values, b.table.rows, columns_)),
      factors_(columns_, 1),
      panels_(round_up(b.count, kWidth) * columns_),
      norms_(round_up(b.count, kWidth)) {
  if (b.factors) std::copy_n(b.factors, columns_, factors_.begin());
  const double roundoff = std::numeric_limits<T>::epsilon() / 2;
  const double additions = min(columns_, kDepth) + columns_ / kDepth + columns_ / (2 * kLanes);
  const double error = (additions + 16) * roundoff;
  if constexpr (kIsScreen) {
    const double farthest = farthest_from(centre_.data(), b.table, b.factors);
    const double scale = farthest > 0 ? std::ldexp(1.0, 40 - std::ilogb(farthest)) : 1;
    for (double& factor : factors_) factor *= scale;
    unscale_ = 1 / (scale * scale);
    slack_ = error;
    trusted_share_ = T(200 * error);  // so that a bound is within 1% of its entry
  } else {
    trusted_share_ = error / 1e-12;
  }

  PerWorker<Buffer<T>> rows(team, kLanes * columns_ + kLanes);
  team.run(divide_up(b.count, kWidth), 2.0 * b.count * columns_, [&](Index panel, int worker) {
    T* shifted = rows[worker].data();
    for (Index first = panel * kWidth; first < (panel + 1) * kWidth; first += kLanes) {
      for (Index lane = 0; lane < kLanes; ++lane)
        norms_[first + lane] = shift(b[min(first + lane, b.count - 1)], shifted + lane * columns_);
      T* to = &panels_[panel * kWidth * columns_ + first % kWidth];
      Index k = 0;
      if constexpr (!kIsScreen)
        for (; k + kLanes <= columns_; k += kLanes)
          transpose(shifted + k, columns_, to + k * kWidth, kWidth);
      for (; k < columns_; ++k)
        for (Index lane = 0; lane < kLanes; ++lane)
          to[k * kWidth + lane] = shifted[lane * columns_ + k];
    }
  });
}

template <class T>
T InnerProducts<T>::shift(Point point, T* shifted) const {
  const double *centre = centre_.data(), *factors = factors_.data();
  Vec even{}, odd{};
  const auto add = [&](Index k, Index count) {
    const auto at = [&](const double* values) { return load_first(values + k, count); };
    const Vec gap = at(point.row) - at(centre);
    const Vec value = (point.offset ? gap + at(point.offset) : gap) * at(factors);
    store(shifted + k, convert<T>(value));
    even = std::exchange(odd, multiply_add(value, value, even));
  };
  const Index whole = columns_ / kLanes * kLanes;
  for (Index k = 0; k < whole; k += kLanes) add(k, kLanes);
  if (whole < columns_) add(whole, columns_ - whole);
  const double norm = sum_of(even + odd);
  // In float, a row this near the centre may underflow; a negative norm leaves its pairs safely
  // low.
  return kIsScreen ? T(norm * (1 - slack_) - 0x1p-90) : T(norm);
}

template class InnerProducts<double>;
template class InnerProducts<float>;

}  // namespace fastmva
