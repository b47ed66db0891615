#include "partition/medoids.h"

#include <numeric>

#include "distance/entry_check.h"

namespace fastmva::partitioning {

Medoids::Medoids(const Source& source, Index k, Crew crew)
    : source_(source),
      crew_(crew),
      everyone_(index_range(0, source.size())),
      is_medoid_(source.size()),
      neighbours_(source.size()),
      storage_((k + 1) * source.size()),
      tiles_(crew.size()),
      part_sums_(divide_up(source.size(), kPartSize)) {
  for (Index j = 0; j <= k; ++j) distances_.push_back(&storage_[j * source.size()]);
}

// Threads share the items in parts, whose sums are added in order.
template <class SumOfPart>
double Medoids::sum_over_parts(double cycles_per_item, SumOfPart sum_of_part) {
  const Index size = source_.size();
  crew_.run(part_sums_.size(), cycles_per_item * size, [&](Index part, int member) {
    part_sums_[part] = sum_of_part(part * kPartSize, min(size, (part + 1) * kPartSize), member);
  });
  return std::accumulate(part_sums_.begin(), part_sums_.end(), 0.0);
}

void Medoids::add(Index item) {
  const Index cluster = items_.size();
  measure(cluster, item);
  items_.push_back(item);
  take_measured(cluster, item);
}

bool Medoids::try_swap(Index cluster, Index item) {
  if (!(measure(cluster, item) < loss_ * (1 - 1e-13))) return false;
  take_measured(cluster, item);
  return true;
}

void Medoids::swap(Index cluster, Index item) {
  measure(cluster, item), take_measured(cluster, item);
}

// Puts the item's distances in the spare row, and returns the loss if it were the cluster's medoid.
double Medoids::measure(Index cluster, Index item) {
  double* const distances = distances_.back();
  return sum_over_parts(4 + source_.cycles_in_row(), [&](Index first, Index last, int member) {
    source_.read_row(item, Items(everyone_).slice(first, last), distances + first, tiles_[member]);
    if (item >= first && item < last) distances[item] = 0;
    EntryCheck check;
    check.add(distances + first, last - first);
    check.verdict();
    double loss = 0;
    for (Index i = first; i < last; ++i) {
      const Neighbours& its = neighbours_[i];
      loss += min(distances[i], its.nearest == cluster ? its.second_distance : its.distance);
    }
    return loss;
  });
}

void Medoids::take_measured(Index cluster, Index item) {
  std::swap(distances_[cluster], distances_.back());
  is_medoid_[items_[cluster]] = false, is_medoid_[item] = true;
  items_[cluster] = item;
  loss_ = sum_over_parts(10, [&](Index first, Index last, int) {
    double loss = 0;
    for (Index i = first; i < last; ++i) {
      const Neighbours& its = neighbours_[i];
      its.nearest == cluster || its.second == cluster ? search(i) : offer(cluster, i);
      loss += its.distance;
    }
    return loss;
  });
  if (loss_ == kInfinity) throw InvalidEntry();
}

void Medoids::become(const std::vector<Index>& items) {
  Index cluster = 0;
  for (const Index item : items) {
    if (includes(item)) continue;
    while (std::count(items.begin(), items.end(), items_[cluster])) ++cluster;
    swap(cluster, item);
    crew_.checkpoint();
  }
}

void Medoids::sort() {
  std::vector<std::pair<Index, double*>> sorted;
  for (std::size_t j = 0; j < items_.size(); ++j) sorted.emplace_back(items_[j], distances_[j]);
  std::sort(sorted.begin(), sorted.end());
  std::fill(neighbours_.begin(), neighbours_.end(), Neighbours{});
  for (std::size_t j = 0; j < items_.size(); ++j, crew_.checkpoint()) {
    std::tie(items_[j], distances_[j]) = sorted[j];
    for (Index i = 0; i < source_.size(); ++i) offer(j, i);
  }
}

Index Medoids::count_distinct() const {
  Index distinct = 0;
  for (Index j = 0; j < Index(items_.size()); ++j) distinct += neighbours_[items_[j]].nearest == j;
  return distinct;
}

FASTMVA_INLINE void Medoids::offer(Index cluster, Index i) {
  Neighbours& its = neighbours_[i];
  const double distance = distances_[cluster][i];
  if (distance < its.distance) {
    its = {distance, its.distance, std::int32_t(cluster), its.nearest};
  } else if (distance < its.second_distance) {
    its.second_distance = distance, its.second = std::int32_t(cluster);
  }
}

void Medoids::search(Index i) {
  neighbours_[i] = {};
  for (std::size_t j = 0; j < items_.size(); ++j) offer(j, i);
}

}  // namespace fastmva::partitioning
