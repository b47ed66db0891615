// Kruskal's stress-1, squared, and its gradient (Kruskal 1964a, b).
#pragma once

#include "ordination/scaling/disparities.h"
#include "ordination/scaling/stress.h"

namespace fastmva::scaling {

class MonotoneStress : public Stress {
 public:
  MonotoneStress(const ScalingProblem& problem, const Ranking& ranking, const Crew& crew);

  Loss evaluate(const double* map, double* gradient) override;
  void restart() override { disparities_.forget_ranges(); }
  void share_out(const double* map, double* item_residuals) override;
  void write_disparities(const double* map, double* disparities);

 private:
  using Run = Ranking::Run;
  struct Slice {
    Index first, last;  // runs
    std::vector<double> gradient;
    Squares squares;
  };
  struct Workspace {
    double measured[Ranking::kLongestRun], disparities[Ranking::kLongestRun];
    double* distances;  // measured or kept
  };

  double regress(const double* map);
  void measure(const Run& run, double* distances) const;
  Workspace& compare(const Run& run, int member);
  Squares pull(const Run& run, int member, double squared_stress, double* gradient);
  double cycles_per_pass() const { return 3.0 * width_ * ranking_.pairs.size(); }

  const Index items_, axes_;
  const Index width_;  // of a row of `points_`, which is padded to an even length
  const Ranking& ranking_;
  const Crew crew_;
  Disparities disparities_;
  std::vector<double> points_;
  std::vector<Slice> slices_;
  Buffer<Workspace> workspaces_;
  Buffer<double> kept_;  // the distances of the last regression, if they are few
};

Index find_disparities(const Host& host, const ScalingProblem& problem, const double* map,
                       Index* positions, double* disparities);

}  // namespace fastmva::scaling
