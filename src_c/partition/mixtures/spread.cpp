#include "partition/mixtures/spread.h"

#include "partition/mixtures/maximise.h"

namespace fastmva::mixtures {

namespace {

// Variances that are lost in the arithmetic: beside the table's, and, for a column given the
// others, beside the component's own.
constexpr double kLeastShareOfTable = 1e-22, kLeastShareUnexplained = 1e-12;
// A column such as a rare flag varies less than its rounding would suggest.
constexpr double kMostFloorShare = 0.25;
// A component of few rows may not be this much thinner than the average one.
constexpr double kLeastShareIfFew = 1e-3;
constexpr double kMostCancellation = 1e4;

}  // namespace

Spread::Spread(const Rows& rows, Form form, const double* resolutions, const Fitters& crew)
    : whole_(rows.summarise(nullptr, 1, form, crew)), variances_(form.d) {
  for (Index j = 0; j < form.d; ++j)
    variances_[j] = whole_.scatters[0][form.diagonal(j)] / weight();
  full_floors_ = diagonal_floors_ = floors(variances_.data(), resolutions);

  double least = kInfinity;
  for (const double floor : diagonal_floors_)
    if (floor > 0) least = min(least, floor);
  spherical_floors_.assign(form.d, least);

  if (form.is_diagonal) return;
  const Mixture single = maximise({'V', 'V', 'V'}, whole_, {}, crew);
  if (const Densities densities(single, crew); densities.exist())
    full_floors_ = floors(densities.conditional_variances()[0], resolutions);
}

// Rounding to steps of h alone gives a variance of h^2 / 12 (Sheppard).
Values Spread::floors(const double* variances, const double* resolutions) const {
  Values floors(variances_.size());
  for (std::size_t j = 0; j < floors.size(); ++j) {
    const double rounding = resolutions[j] * resolutions[j] / 12;
    floors[j] =
        max(min(rounding, kMostFloorShare * variances[j]), kLeastShareOfTable * variances_[j]);
  }
  return floors;
}

bool Spread::has_collapsed(Model model, const Densities& densities, const Values& shares) const {
  if (!densities.exist()) return true;
  const Mixture& mixture = densities.mixture();
  const Index k = mixture.k(), d = mixture.form.d;
  const Values& floors = model.is_spherical()  ? spherical_floors_
                         : model.is_diagonal() ? diagonal_floors_
                                               : full_floors_;
  const Stack variances = densities.conditional_variances();
  Values average(d);
  for (Index g = 0; g < k; ++g) add_multiple(average.data(), shares[g], variances[g], d);

  // Fewer rows than this lie in a plane, to which a component's own shape or axes could be fitted.
  const double spanning = model.is_diagonal() ? 2 : d + 1;
  const bool can_flatten = model.shape == 'V' || model.orientation == 'V';
  for (Index g = 0; g < k; ++g) {
    const double size = shares[g] * weight();
    if (can_flatten && std::round(size) < spanning) return true;
    const double thinnest = size < 2 * spanning ? kLeastShareIfFew : 0;
    for (Index j = 0; j < d; ++j) {
      const double own = mixture.covariances[g][mixture.form.diagonal(j)];
      const double least =
          std::max({floors[j], kLeastShareUnexplained * own, thinnest * average[j]});
      if (!(variances[g][j] > least)) return true;
    }
  }
  return false;
}

bool Spread::dwarfs(const Densities& densities) const {
  const Stack variances = densities.conditional_variances();
  for (Index j = 0; j < variances.width; ++j)
    if (variances_[j] > kMostCancellation * variances[0][j]) return true;
  return false;
}

}  // namespace fastmva::mixtures
