#include "ordination/scaling/placement.h"

#include "ordination/scaling/quasi_newton.h"
#include "ordination/scaling/springs.h"

namespace fastmva::scaling {

namespace {

constexpr Index kNearStarts = 4;
constexpr StoppingRule kRule{200, 1e-12};

// One item's terms of the stress. Kruskal's stress divides by the squared distances, so to first
// order it rewards them by the squared stress.
class ItemStress : public Objective {
 public:
  ItemStress(const double* map, Index items, Index axes, const Springs& springs)
      : map_(map), axes_(axes), springs_(springs), puller_(items, axes) {
    for (Index j = 0; j < items; ++j) {
      if (std::isnan(springs.lower[j])) continue;
      const double weight = springs.weights ? springs.weights[j] : 1;
      total_weight_ += weight;
      norm_ += weight * springs.upper[j] * springs.upper[j];
      if (weight > 0) known_.push_back(j);
    }
    if (norm_ == 0) norm_ = total_weight_;
  }

  Loss evaluate(const double* point, double* gradient) override {
    std::fill_n(gradient, axes_, 0.0);
    const Squares squares = puller_.pull(point, gradient, 1, map_, 0, springs_);
    const double loss = (squares.residuals - springs_.reward * squares.distances) / norm_;
    return {loss + springs_.reward / (1 - springs_.reward), norm_, squares};  // never negative
  }

  double total_weight() const { return total_weight_; }

  Span<Index> nearest(Index wanted) {
    const Index count = min<Index>(wanted, known_.size());
    std::partial_sort(known_.begin(), known_.begin() + count, known_.end(), [&](Index a, Index b) {
      return std::pair(springs_.lower[a], a) < std::pair(springs_.lower[b], b);
    });
    return {known_.data(), count};
  }

 private:
  const double* map_;
  Index axes_;
  Springs springs_;
  Puller puller_;
  std::vector<Index> known_;
  double total_weight_ = 0, norm_ = 0;
};

}  // namespace

void place_items(const Host& host, const double* map, Index items, Index axes,
                 const NewItems& new_items, double* points) {
  const double cycles = 100.0 * new_items.count * (items + 100) * axes;
  Team team(host, cycles);
  team.set_progress(0, 1);
  team.run(new_items.count, cycles, [&](Index item, int worker) {
    const Index row = item * items;
    const double* weights = new_items.weights ? new_items.weights + row : nullptr;
    const Springs springs{new_items.lower + row, new_items.upper + row, weights,
                          new_items.squared_stress};
    ItemStress stress(map, items, axes, springs);
    QuasiNewton optimiser(std::vector<double>(axes, 1 / stress.total_weight()));
    std::vector<double> point(axes);
    double lowest = kInfinity;
    for (const Index neighbour : stress.nearest(kNearStarts)) {
      for (Index axis = 0; axis < axes; ++axis) point[axis] = map[axis * items + neighbour];
      const Loss loss = optimiser.minimise(stress, kRule, Crew(team, worker), point.data()).loss;
      if (loss.value < lowest) {
        lowest = loss.value;
        std::copy(point.begin(), point.end(), points + item * axes);
      }
    }
  });
}

}  // namespace fastmva::scaling
