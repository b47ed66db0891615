// Summaries grouped about a sample of themselves, with a ball around each group. By the triangle
// inequality, a search may pass over every ball that lies beyond its reach (Fukunaga and Narendra
// 1975, "A branch and bound algorithm for computing k-nearest neighbors").
#pragma once

#include "hierarchy/linkage/summaries.h"

namespace fastmva {

// The indices of `points` that are nearest to each of about `count` of them. No group is empty.
std::vector<std::vector<Index>> group_by_pivots(const Points& points, Index count, Team& team);

class Balls {
 public:
  // `groups` are of the summaries' clusters.
  Balls(const Summaries& summaries, const std::vector<std::vector<Index>>& groups, Team& team);

  // Returns whichever of two balls has its centre nearer to the cluster, and makes it hold that.
  Index admit(Index cluster, Index a, Index b);

  // Calls use(ball) for those that may hold a cluster nearer than `within` to the one given, which
  // is shifted as for any screen of the summaries' table.
  template <class Use>
  void for_each_within(const float* shifted, float norm, double trait, double within,
                       Use use) const {
    products_.read_row(shifted, norm, 0, centres_.size(), [&](Vec squared, Index k) {
      const Vec gap = max(sqrt(squared) - load(&radii_[k]), Vec{});
      const Vec floors = summaries_.weigh(gap * gap, splat(trait), splat(nearest_trait_));
      for_each_bit(lanes_below(floors, splat(within)), [&](int lane) { use(k + lane); });
    });
  }

 private:
  std::vector<Point> find_centres(const std::vector<std::vector<Index>>& groups);
  double distance(Index ball, Index cluster) const;

  const Summaries& summaries_;
  const double nearest_trait_;  // which no merge can bring nearer
  std::vector<double> offsets_;
  const std::vector<Point> centres_;
  std::vector<double> radii_;
  const InnerProducts<float> products_;
};

}  // namespace fastmva
