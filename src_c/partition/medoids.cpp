#include "partition/medoids.h"

#include "distance/entry_check.h"

namespace fastmva::partitioning {

Medoids::Medoids(const Source& source, Index k, Crew crew)
    : source_(source),
      crew_(crew),
      everyone_(index_range(0, source.size())),
      is_medoid_(source.size()),
      neighbours_(source.size()),
      storage_((k + 1) * source.size()) {
  for (Index j = 0; j <= k; ++j) distances_.push_back(&storage_[j * source.size()]);
}

void Medoids::add(Index item) {
  const Index cluster = items_.size();
  measure(item, distances_[cluster]);
  items_.push_back(item), is_medoid_[item] = true;
  for (Index i = 0; i < source_.size(); ++i) offer(cluster, i);
  sum_loss();
}

bool Medoids::try_swap(Index cluster, Index item) {
  measure(item, distances_.back());
  double loss = 0;
  for (Index i = 0; i < source_.size(); ++i) {
    const Neighbours& its = neighbours_[i];
    loss += min(distances_.back()[i], its.nearest == cluster ? its.second_distance : its.distance);
  }
  if (!(loss < loss_ * (1 - 1e-13))) return false;
  take_measured(cluster, item);
  loss_ = loss;
  return true;
}

void Medoids::swap(Index cluster, Index item) {
  measure(item, distances_.back());
  take_measured(cluster, item);
  sum_loss();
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

// The item's distances are in the spare row.
void Medoids::take_measured(Index cluster, Index item) {
  std::swap(distances_[cluster], distances_.back());
  is_medoid_[items_[cluster]] = false, is_medoid_[item] = true;
  items_[cluster] = item;
  for (Index i = 0; i < source_.size(); ++i) {
    const Neighbours& its = neighbours_[i];
    its.nearest == cluster || its.second == cluster ? search(i) : offer(cluster, i);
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

void Medoids::measure(Index item, double* distances) {
  source_.read_row(item, everyone_, distances, tile_);
  distances[item] = 0;
  EntryCheck check;
  check.add(distances, source_.size());
  check.verdict();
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

void Medoids::sum_loss() {
  double loss = 0;
  for (const Neighbours& its : neighbours_) loss += its.distance;
  if (loss == kInfinity) throw InvalidEntry();
  loss_ = loss;
}

}  // namespace fastmva::partitioning
