// The weighted squared differences between distances and dissimilarities (de Leeuw 1977).
#pragma once

#include "ordination/scaling/springs.h"
#include "ordination/scaling/stress.h"

namespace fastmva::scaling {

class MetricStress : public Stress {
 public:
  // `norm` is the weighted sum of the squared dissimilarities.
  MetricStress(const ScalingProblem& problem, double norm, const Crew& crew);

  Loss evaluate(const double* map, double* gradient) override;
  void share_out(const double* map, double* item_residuals) override;

 private:
  struct Slice {
    Index first, last;  // rows of the upper triangle
    std::vector<double> gradient;
    Squares squares;
  };

  Springs springs_of(Index row) const;

  const ScalingProblem problem_;
  const double norm_;
  const Crew crew_;
  std::vector<Slice> slices_;
  std::vector<Puller> pullers_;
};

}  // namespace fastmva::scaling
