// Clusters of points as their centres, sizes and scatters, which take O(nd) memory in all.
//
// With S the squared distance between two centres, Ward's squared distance is S 2ab / (a + b); the
// mean squared distance is S plus both scatters; and centroid and median take S itself.
#pragma once

#include "distance/inner_products.h"
#include "hierarchy/duplicates.h"
#include "hierarchy/linkage/rule.h"

namespace fastmva {

// Whether squared distances among these rows stay well within the range of a double.
bool suits_summaries(const Table& table, const double* weights);

class Summaries {
 public:
  static constexpr Index kMaxMembers = std::numeric_limits<Index>::max();

  // `weights` are the columns', or null.
  Summaries(const Table& table, const double* weights, const Units& units, Method method);

  Index count() const { return centres_.size(); }
  Index columns() const { return table_.columns; }
  Points points() const { return {table_, centres_.data(), count(), factors_.data()}; }
  const std::vector<double>& sizes() const { return sizes_; }

  double squared_gap(Point x, Point y) const;
  double distance(Index a, Index b) const;
  double distance(Index a, Index b, Tile&) const { return distance(a, b); }
  double root_distance(Index a, Index b) const;  // right even where its square underflows
  double cycles() const { return 50 + columns(); }
  void merge(Index a, Index b, double distance);  // into b
  void keep(Items clusters);                      // in this order

  // A cluster's scatter; for Ward, half the reciprocal of its size.
  const std::vector<double>& traits() const { return traits_; }

  // The distance that goes with a squared distance between centres and their two traits.
  template <class V>
  FASTMVA_INLINE V weigh(V squared, V trait_a, V trait_b) const {
    return method_ == Method::kWard ? squared / (trait_a + trait_b) : squared + (trait_a + trait_b);
  }
  // The same, solved for the squared distance.
  InnerProducts<float>::Reach reach(double radius, double trait) const {
    return {radius, method_ == Method::kWard ? trait : 0.5, method_ == Method::kWard ? 0 : trait};
  }
  // The trait that makes `weigh` least.
  double nearest_trait() const;

 private:
  template <class Use>
  double for_each_gap(Point x, Point y, Use use) const;

  Table table_;
  Method method_;
  // A centre is a member's row plus an offset, or tight clusters far apart would lose their digits.
  std::vector<Point> centres_;
  Buffer<double> offsets_;
  Index offsets_used_ = 0;
  std::vector<double> factors_, no_offset_, sizes_, traits_;
};

}  // namespace fastmva
