#include "partition/mixtures/predict.h"

#include "partition/mixtures/rows.h"

namespace fastmva::mixtures {

namespace {

constexpr double kLeastLogOdds = -1000;  // keeps the probabilities clear of subnormal numbers

Mixture read_parameters(const MixtureArrays& given, Index k, Form form) {
  const Index d = form.d, step = form.is_diagonal ? d + 1 : 1;
  Mixture mixture{form,        Values(given.proportions, given.proportions + k),
                  Stack(k, d), Stack(k, form.width()),
                  {},          {}};
  std::copy_n(given.means, k * d, mixture.means[0]);
  for (Index g = 0; g < k; ++g)
    for (Index j = 0; j < form.width(); ++j)
      mixture.covariances[g][j] = given.covariances[g * d * d + j * step];
  return mixture;
}

void write_predictions(const Chunk& chunk, Scores scores, Index k, const MixturePredictions& out) {
  for (Index panel = 0; panel * kLanes < chunk.rows; ++panel) {
    const Index top = chunk.first_row + panel * kLanes;
    const Index count = min<Index>(kLanes, chunk.rows - panel * kLanes);
    const Vec highest = highest_score(scores, k, panel);
    const Vec labels = likeliest(scores, k, panel, highest);
    const Vec sum = to_odds(scores, k, panel, highest, kLeastLogOdds), scale = 1.0 / sum;
    store_first(out.log_densities + top, count, kLn2 * (highest + log2(sum)));
    for (int lane = 0; lane < count; ++lane) {
      out.labels[top + lane] = static_cast<Index>(labels[lane]);
      for (Index g = 0; g < k; ++g)
        out.probabilities[(top + lane) * k + g] = scores.of(g, panel)[lane] * scale[lane];
    }
  }
}

}  // namespace

bool predict(const Host& host, const Table& table, Index k, const MixtureArrays& parameters,
             bool diagonal, const MixturePredictions& out) {
  const Index d = table.columns;
  const Mixture mixture = read_parameters(parameters, k, {d, diagonal});
  const double cycles = pass_cycles(table.rows, k, mixture.form);
  Team team(host, cycles);
  Scratch scratch(team);
  const Fitters crew(team, scratch);
  const Densities densities(mixture, crew);
  if (!densities.exist()) return false;

  const Values origin(d);
  team.set_progress(0, 1);
  crew.run(divide_up(table.rows, kChunkRows), cycles, [&](Index at, const Fitters& one) {
    double* const weights = one.scratch(kChunkRows * (1 + d) + k * Scores::kStride);
    double* const values = weights + kChunkRows;
    const Scores scores{values + kChunkRows * d};
    const Chunk chunk =
        pack_chunk({table, nullptr}, at * kChunkRows, origin.data(), values, weights);
    densities.score(chunk, scores, one);
    write_predictions(chunk, scores, k, out);
  });
  return true;
}

}  // namespace fastmva::mixtures
