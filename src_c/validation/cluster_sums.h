// Each item's sum of dissimilarities to each cluster, handed out for a strip of items at a time.
#pragma once

#include <functional>

#include "distance/source.h"
#include "validation/api.h"

namespace fastmva::validation {

// The clusters of several partitions, numbered in one run.
class PooledClusters {
 public:
  PooledClusters(Partitions partitions, Index items);

  Index partitions() const { return partitions_.count; }
  Index count() const { return sizes_.size(); }
  // A partition's clusters are those from first(partition) up to first(partition + 1).
  Index first(Index partition) const { return firsts_[partition]; }
  Index of(Index partition, Index item) const {
    return first(partition) + partitions_.labels[partition * items_ + item];
  }
  Index size(Index cluster) const { return sizes_[cluster]; }

 private:
  Partitions partitions_;
  Index items_;
  std::vector<Index> firsts_, sizes_;
};

constexpr Index kStrip = Tile::kAlignment;

// sums[cluster * kStrip + r] belongs to item first + r, which is below `last`.
using UseSums = std::function<void(Index first, Index last, const double* sums)>;

// Checks the entries too. Every sum adds its terms in the items' order, whatever `spare_bytes` is.
void sum_by_cluster(const Source& source, Team& team, const PooledClusters& clusters,
                    double spare_bytes, const UseSums& use);

}  // namespace fastmva::validation
