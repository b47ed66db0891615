// A set of medoids, and each item's two nearest among them.
#pragma once

#include "base/crew.h"
#include "distance/source.h"
#include "partition/api.h"

namespace fastmva::partitioning {

class Medoids {
 public:
  struct Neighbours {
    double distance = kInfinity, second_distance = kInfinity;
    std::int32_t nearest = 0, second = 0;
  };

  // Room for k, and none yet.
  Medoids(const Source& source, Index k, Crew crew);

  const std::vector<Index>& items() const { return items_; }
  const std::vector<Neighbours>& neighbours() const { return neighbours_; }
  bool includes(Index item) const { return is_medoid_[item]; }
  double loss() const { return loss_; }

  void add(Index item);

  // Makes the swap if it lowers the loss by more than rounding could.
  bool try_swap(Index cluster, Index item);

  // Makes it whatever it does to the loss.
  void swap(Index cluster, Index item);

  // Swaps until these are the medoids, in any order.
  void become(const std::vector<Index>& items);

  // Numbers the clusters in the order of their medoids; an item goes to the first among equals.
  void sort();

  // How many are not at distance 0 from an earlier one.
  Index count_distinct() const;

 private:
  static constexpr Index kPartSize = 512;

  template <class SumOfPart>
  double sum_over_parts(double cycles_per_item, SumOfPart sum_of_part);
  double measure(Index cluster, Index item);
  void take_measured(Index cluster, Index item);
  void offer(Index cluster, Index i);
  void search(Index i);

  const Source& source_;
  const Crew crew_;
  const std::vector<Index> everyone_;
  std::vector<Index> items_;
  std::vector<char> is_medoid_;
  std::vector<Neighbours> neighbours_;
  Buffer<double> storage_;
  std::vector<double*> distances_;  // from each medoid, and then a spare row
  std::vector<Tile> tiles_;
  std::vector<double> part_sums_;
  double loss_ = 0;
};

}  // namespace fastmva::partitioning
