#include "ordination/scaling/metric_stress.h"

#include "distance/source.h"

namespace fastmva::scaling {

MetricStress::MetricStress(const ScalingProblem& problem, double norm, const Crew& crew)
    : problem_(problem), norm_(norm), crew_(crew) {
  const Index items = problem.items, pairs = pairs_among(items), count = count_slices(pairs);
  for (Index slice = 1, row = 0; slice <= count; ++slice) {
    const Index first = row;
    while (pairs - pairs_among(items - row) < pairs * slice / count) ++row;
    slices_.push_back({first, row, std::vector<double>(items * problem.axes), {}});
  }
  for (int member = 0; member < crew.size(); ++member) pullers_.emplace_back(items, problem.axes);
}

Springs MetricStress::springs_of(Index row) const {
  const Index start = condensed_row(problem_.items, row);
  const double* targets = problem_.dissimilarities + start;
  return {targets, targets, problem_.weights ? problem_.weights + start : nullptr, 0};
}

Loss MetricStress::evaluate(const double* map, double* gradient) {
  const Index items = problem_.items, size = items * problem_.axes;
  crew_.run(slices_.size(), 0.6 * size * items, [&](Index which, int member) {
    Slice& slice = slices_[which];
    double* const sums = slice.gradient.data();
    std::fill_n(sums, size, 0.0);
    Squares squares{};
    for (Index i = slice.first; i < slice.last; ++i) {
      squares += pullers_[member].pull(map + i, sums + i, items, map, i + 1, springs_of(i), sums);
      if (i % 64 == 63) crew_.checkpoint();
    }
    slice.squares = squares;
  });
  Squares total{};
  std::fill_n(gradient, size, 0.0);
  for (const Slice& slice : slices_) {
    total += slice.squares;
    for (Index k = 0; k < size; ++k) gradient[k] += slice.gradient[k];
  }
  return {total.residuals / norm_, norm_, total};
}

void MetricStress::share_out(const double* map, double* item_residuals) {
  double* const unused = slices_[0].gradient.data();
  for (Index i = 0; i < problem_.items; ++i) {
    const Squares row = pullers_[0].pull(map + i, unused, problem_.items, map, i + 1, springs_of(i),
                                         nullptr, item_residuals);
    item_residuals[i] += row.residuals;
    if (i % 64 == 63) crew_.checkpoint();
  }
}

}  // namespace fastmva::scaling
