// Centroid and median linkage from the shortlists, for as long as that costs far less than rows do.
//
// With D the squared distances, w the members' shares and s a cluster's scatter, two clusters are
// at sum(w_u w_v D_uv) - s_A - s_B. No D_uv is below u's radius unless u lists it, which bounds
// them all.
#pragma once

#include "hierarchy/linkage/groups.h"
#include "hierarchy/linkage/job.h"
#include "hierarchy/neighbours/shortlists.h"

namespace fastmva {

// Has the interface of closest_pair.h.
class ListedCentres {
 public:
  ListedCentres(const Source& source, const Shortlists& shortlists, const Units& units, Job& job);

  // At first this may give only a bound. If it is then asked again, it reads the members' rows.
  Neighbour nearest_older(Index cluster);
  void merge(Index a, Index b, double distance);
  bool is_full() const { return credit_ < 0; }

  Groups groups() const { return grouping_.finish(std::vector<bool>(source_.size())); }

 private:
  struct Cluster {
    Index birth = 0, members = 1;
    double widest_older = 0;  // scatter
    bool gave_bound = false;
  };

  Neighbour from_lists(Index cluster);
  Neighbour from_rows(Index cluster);
  bool is_older(Index other, Index cluster) const {
    return clusters_[other].birth < clusters_[cluster].birth;
  }

  const Source& source_;
  const Shortlists& shortlists_;
  Team& team_;
  PerWorker<Tile> tiles_;
  Grouping grouping_;
  std::vector<Cluster> clusters_;
  std::vector<Index> labels_;    // by unit
  std::vector<double> floors_;   // by unit: 0 until it merges, and then infinite
  std::vector<double> savings_;  // by cluster: how far below the radii its listed entries lie
  std::vector<Neighbour> candidates_;
  Index step_ = 0;
  double widest_ = 0;
  double credit_;  // the entries that may still be read
};

}  // namespace fastmva
