// One start of k-means, from its first centres or labels down to a local optimum.
#pragma once

#include <optional>

#include "partition/bounds.h"

namespace fastmva::partitioning {

class Descent {
 public:
  // Each row joins its nearest centre, unless `labels` are given.
  Descent(const Points& points, Index k, PointArray centres, const Index* labels, Crew crew);

  // Each returns whether it came to rest within `max_iter` iterations.
  bool lloyd(Index max_iter);
  bool macqueen(Index max_iter);
  bool hartigan(Index max_iter);

  Index iterations() const { return iterations_; }
  const Clusters& clusters() const { return clusters_; }
  const std::vector<Label>& labels() const { return labels_; }

 private:
  // Each makes one pass, and returns how many rows it moved.
  Index move_all_to_nearest();
  Index move_each_to_nearest();
  Index transfer_each();

  Label best_transfer(const Doubt& doubt) const;
  std::vector<std::pair<double, Index>> misfits() const;
  void fill_empty_clusters();
  // The row must be in `point_`.
  void move(Index row, Label to);

  const Points& points_;
  const Crew crew_;
  Clusters clusters_;
  std::vector<Label> labels_;
  std::optional<Bounds> bounds_;
  PointArray point_;
  Index iterations_ = 0;
  // Filling an empty cluster may part a row from its copies; only a step of Lloyd's is sure to
  // bring them together again.
  bool has_refilled_ = false;
};

}  // namespace fastmva::partitioning
