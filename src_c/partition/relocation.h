// A way out of a local optimum of k-means: centres move from where they are least needed to where
// they are most (after Fritzke 1997, "The LBG-U method for vector quantization").
#pragma once

#include "partition/clusters.h"
#include "partition/random.h"

namespace fastmva::partitioning {

// What is known of each cluster of a fit.
struct Partition {
  std::vector<Label> labels;
  std::vector<double> weights, within_clusters;
};

// Whether two clusters would merge for less than a split of the widest gains even if it is round.
bool is_lopsided(const Points& points, const Partition& partition, const PointArray& centres,
                 Crew crew);

// Up to `moves` times, merges the two clusters that cost least to merge, and splits the one that
// has the greatest sum of squares. No cluster takes part twice.
void relocate(const Points& points, const Partition& partition, Index moves, Random& random,
              Crew crew, PointArray& centres);

}  // namespace fastmva::partitioning
