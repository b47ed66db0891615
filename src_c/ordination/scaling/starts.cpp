#include "ordination/scaling/starts.h"

#include <optional>

#include "distance/source.h"
#include "ordination/scaling/metric_stress.h"
#include "ordination/scaling/monotone_stress.h"

namespace fastmva::scaling {

namespace {

// Up to this many pairs, threads take whole starts; above it, they share the pairs of each.
constexpr Index kMostPairsForOneThread = 100'000;

struct Totals {
  std::vector<double> item_weights;
  double squared_dissimilarities = 0;
};

Totals add_up(const ScalingProblem& problem, Team& team) {
  const Index items = problem.items;
  Totals totals{std::vector<double>(items + kLanes)};
  for (Index i = 0; i < items; ++i) {
    const Index row = condensed_row(items, i);
    Vec own{}, squares{};
    for (Index j = i + 1; j < items; j += kLanes) {
      const Vec value = load_first(problem.dissimilarities + row + j, items - j, kInfinity);
      const Vec given =
          problem.weights ? load_first(problem.weights + row + j, items - j) : splat(1.0);
      const Vec weight = select(value < kInfinity, given, Vec{});
      own += weight;
      squares += select(value < kInfinity, weight * value * value, Vec{});
      store(&totals.item_weights[j], load(&totals.item_weights[j]) + weight);
    }
    totals.item_weights[i] += sum_of(own);
    totals.squared_dissimilarities += sum_of(squares);
    if (i % 64 == 63) team.checkpoint();
  }
  return totals;
}

// With equal weights, these make the first step SMACOF's Guttman transform.
std::vector<double> step_sizes(const ScalingProblem& problem, const Totals& totals) {
  std::vector<double> sizes(problem.items * problem.axes);
  for (std::size_t k = 0; k < sizes.size(); ++k)
    sizes[k] = (1 - 1.0 / problem.items) / max(totals.item_weights[k % problem.items], 1e-280);
  return sizes;
}

// What one crew needs to run one start after another.
struct Descent {
  Crew crew;
  std::unique_ptr<Stress> stress;
  QuasiNewton optimiser;
};

}  // namespace

BestStart fit_maps(const Host& host, const ScalingProblem& problem, const StoppingRule& rule,
                   const Starts& starts, double* item_residuals) {
  const Index pairs = pairs_among(problem.items), size = problem.items * problem.axes;
  const double cycles = 300.0 * starts.count * (pairs + 100);
  Team team(host, cycles);
  const Totals totals = add_up(problem, team);
  std::optional<Ranking> ranking;
  if (problem.regression != Regression::kNone) ranking.emplace(problem, team);

  const auto make_descent = [&](const Crew& crew) {
    std::unique_ptr<Stress> stress;
    if (ranking) {
      stress = std::make_unique<MonotoneStress>(problem, *ranking, crew);
    } else {
      stress = std::make_unique<MetricStress>(problem, totals.squared_dissimilarities, crew);
    }
    return Descent{crew, std::move(stress), QuasiNewton(step_sizes(problem, totals))};
  };
  std::vector<Squares> squares(starts.count);
  const auto descend = [&](Index start, Descent& descent) {
    descent.stress->restart();
    const Minimum minimum =
        descent.optimiser.minimise(*descent.stress, rule, descent.crew, starts.maps + start * size);
    squares[start] = minimum.loss.squares;
    starts.stresses[start] = std::sqrt(squares[start].residuals / squares[start].distances);
    starts.iterations[start] = minimum.iterations;
    starts.stops[start] = static_cast<Index>(minimum.stop);
  };

  Descent together = make_descent(Crew(team));
  if (pairs <= kMostPairsForOneThread && starts.count >= team.size()) {
    PerWorker<std::optional<Descent>> descents(team);
    team.set_progress(0, 1);
    team.run(starts.count, cycles, [&](Index start, int worker) {
      if (!descents[worker]) descents[worker].emplace(make_descent(Crew(team, worker)));
      descend(start, *descents[worker]);
    });
  } else {
    for (Index start = 0; start < starts.count; ++start) {
      team.set_progress(double(start) / starts.count);
      descend(start, together);
    }
  }

  const Index best =
      std::min_element(starts.stresses, starts.stresses + starts.count) - starts.stresses;
  std::fill_n(item_residuals, problem.items, 0.0);
  together.stress->restart();
  together.stress->share_out(starts.maps + best * size, item_residuals);
  return {best, squares[best], totals.squared_dissimilarities};
}

}  // namespace fastmva::scaling
