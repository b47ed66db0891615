#include "partition/mixtures/maximise.h"

#include <cmath>

#include "partition/mixtures/symmetric.h"

namespace fastmva::mixtures {

namespace {

// EM comes back to unfinished inner iterations, so these limits bear on speed alone.
constexpr int kMostVolumeRounds = 20, kMostFirstSweeps = 30, kMostLaterSweeps = 3;
constexpr double kSettledVolumes = 1e-7, kSettledAxes = 1e-11;

class Maximiser {
 public:
  Maximiser(Model model, const Values& sizes, Mixture& mixture, const Fitters& crew)
      : model_(model),
        sizes_(sizes),
        n_(total(sizes)),
        k_(mixture.k()),
        d_(mixture.form.d),
        volumes_(mixture.volumes),
        axes_(mixture.axes),
        crew_(crew) {}

  // If shape and orientation are both equal or both variable, the axes need not be found.
  Stack covariances(const Stack& scatters) {
    if (model_.is_diagonal() || model_.shape == model_.orientation)
      return constrain({d_, model_.is_diagonal()}, scatters);
    return model_.orientation == 'V' ? along_own_axes(scatters) : along_common_axes(scatters);
  }

 private:
  // Imposes the model's volume and shape, on whole matrices or on their diagonals.
  Stack constrain(Form form, const Stack& scatters) {
    if (model_.is_spherical()) return spherical(scatters);
    return model_.shape == 'E' ? of_equal_shape(form, scatters) : of_own_shape(form, scatters);
  }

  Stack spherical(const Stack& scatters) const {
    Stack variances(k_, d_);
    const double pooled = total(scatters.values) / n_;
    for (Index g = 0; g < k_; ++g) {
      const double own = std::accumulate(scatters[g], scatters[g] + d_, 0.0) / sizes_[g];
      std::fill_n(variances[g], d_, (model_.volume == 'E' ? pooled : own) / d_);
    }
    return variances;
  }

  Stack of_own_shape(Form form, const Stack& scatters) const {
    Values divisors = sizes_;
    if (model_.volume == 'E') {
      Values whitener(form.width());
      for (Index g = 0; g < k_; ++g)
        divisors[g] = std::exp(factor_inverse(form, scatters[g], whitener.data(), crew_) / d_);
      const double volume = total(divisors) / n_;
      for (double& divisor : divisors) divisor /= volume;
    }
    Stack covariances(k_, form.width());
    for (Index g = 0; g < k_; ++g)
      add_multiple(covariances[g], 1 / divisors[g], scatters[g], form.width());
    return covariances;
  }

  // Alternates between the shape that the components share and their volumes.
  Stack of_equal_shape(Form form, const Stack& scatters) {
    volumes_.resize(k_, 1.0);
    Values shape = pool(scatters, volumes_);
    for (int round = 0; model_.volume == 'V' && round < kMostVolumeRounds; ++round) {
      const double change = update_volumes(form, scatters, shape);
      shape = pool(scatters, volumes_);
      if (!(change > kSettledVolumes)) break;
    }
    Stack covariances(k_, form.width());
    for (Index g = 0; g < k_; ++g)
      add_multiple(covariances[g], volumes_[g], shape.data(), form.width());
    return covariances;
  }

  Values pool(const Stack& scatters, const Values& volumes) const {
    Values pooled(scatters.width);
    for (Index g = 0; g < k_; ++g)
      add_multiple(pooled.data(), 1 / (n_ * volumes[g]), scatters[g], scatters.width);
    return pooled;
  }

  // Returns the largest relative change.
  double update_volumes(Form form, const Stack& scatters, const Values& shape) {
    Values whitener(form.width());
    if (std::isnan(factor_inverse(form, shape.data(), whitener.data(), crew_))) return NAN;
    const Values inverse = inverse_from(form, whitener.data(), crew_);
    double change = 0;
    for (Index g = 0; g < k_; ++g) {
      const double volume = dot(scatters[g], inverse.data(), form.width()) / (d_ * sizes_[g]);
      change = std::max(change, std::abs(volume / volumes_[g] - 1));
      volumes_[g] = volume;
    }
    return change;
  }

  // EEV and VEV: each scatter keeps its eigenvectors, and eigenvalues of like rank are pooled.
  Stack along_own_axes(const Stack& scatters) {
    if (axes_.count == 0) axes_ = identities(k_);
    Stack eigenvalues(k_, d_);
    for (Index g = 0; g < k_; ++g) {
      Frame frame(d_, axes_[g], scatters[g], 1, crew_);
      frame.diagonalise();
      double* const values = eigenvalues[g];
      for (Index j = 0; j < d_; ++j) values[j] = frame.diagonal(0, j);
      for (Index j = 0; j < d_; ++j) {
        const Index largest = std::max_element(values + j, values + d_) - values;
        if (largest == j) continue;
        std::swap(values[j], values[largest]);
        std::swap_ranges(axes_[g] + j * d_, axes_[g] + (j + 1) * d_, axes_[g] + largest * d_);
      }
    }
    return along_axes(constrain({d_, true}, eigenvalues));
  }

  // EVE and VVE: alternates between the axes and the variances along them.
  Stack along_common_axes(const Stack& scatters) {
    const bool is_first = axes_.count == 0;
    if (is_first) {
      axes_ = identities(1);
      Frame(d_, axes_[0], pool(scatters, Values(k_, 1.0)).data(), 1, crew_).diagonalise();
    }
    Frame frame(d_, axes_[0], scatters[0], k_, crew_);
    Stack variances = variances_in(frame);
    for (int sweeps = is_first ? kMostFirstSweeps : kMostLaterSweeps; sweeps > 0; --sweeps) {
      const double fall = frame.align(variances);
      variances = variances_in(frame);
      if (!(fall > kSettledAxes * n_)) break;
    }
    return along_axes(variances);
  }

  Stack variances_in(const Frame& frame) {
    Stack spreads(k_, d_);
    for (Index g = 0; g < k_; ++g)
      for (Index j = 0; j < d_; ++j) spreads[g][j] = frame.diagonal(g, j);
    return constrain({d_, true}, spreads);
  }

  Stack along_axes(const Stack& variances) const {
    Stack covariances(k_, d_ * d_);
    for (Index g = 0; g < k_; ++g)
      compose(d_, axes_[axes_.count == 1 ? 0 : g], variances[g], covariances[g], crew_);
    return covariances;
  }

  Stack identities(Index count) const {
    Stack matrices(count, d_ * d_);
    for (Index g = 0; g < count; ++g)
      for (Index j = 0; j < d_; ++j) matrices[g][j * (d_ + 1)] = 1;
    return matrices;
  }

  const Model model_;
  const Values& sizes_;
  const double n_;
  const Index k_, d_;
  Values& volumes_;
  Stack& axes_;
  const Fitters& crew_;
};

}  // namespace

Mixture maximise(Model model, const Moments& moments, const Mixture& previous,
                 const Fitters& crew) {
  const Form form{moments.means.width, model.is_diagonal()};
  Mixture next{form, moments.sizes, moments.means, {}, previous.volumes, previous.axes};
  const double n = total(moments.sizes);
  for (double& proportion : next.proportions) proportion /= n;
  next.covariances = Maximiser(model, moments.sizes, next, crew).covariances(moments.scatters);
  return next;
}

}  // namespace fastmva::mixtures
