#include "partition/kmeans.h"

#include <numeric>
#include <string_view>

#include "partition/descent.h"
#include "partition/relocation.h"
#include "partition/seeding.h"
#include "partition/starts.h"

namespace fastmva::partitioning {

namespace {

constexpr Index kStartsPerRelocation = 3, kMostRelocations = 5, kCentresPerMove = 10;
// In smaller clusters than this, transfers already go well beyond Lloyd's optima.
constexpr Index kLeastRowsPerColumn = 4;

struct Fit : Partition {
  std::vector<double> centres, within_columns, between_columns;
  double loss;
  Index iterations;
  bool converged;
};

double cycles_per_pass(const Rows& rows, Index k) {
  return rows.count * (20 + (k + 16.0) * (rows.columns + 8) / 32);
}

PointArray enter_all(const Frame& frame, const Rows& rows) {
  PointArray points(rows.count, rows.columns);
  for (Index j = 0; j < rows.count; ++j) frame.enter(rows, j, points[j]);
  return points;
}

PointArray first_centres(const Points& points, const KMeansSpec& spec, Index start, Random& random,
                         Crew crew) {
  if (spec.labels) return PointArray(spec.k, points.columns());
  PointArray given = enter_all(points.frame(), spec.centres);
  if (spec.centres.count == spec.k) return given;
  if (!spec.spreads_seeds) return random_seeds(points, spec.k, random, crew);
  return spread_seeds(points, spec.k, given, start % 2 ? 0 : spec.centres.count, random, crew);
}

void sum_within(const Points& points, const Clusters& clusters, Crew crew, Fit& fit) {
  const Index parts = min<Index>(points.blocks(), 64), columns = points.columns();
  const PointArray by_cluster(parts, clusters.count()), by_column(parts, columns);
  crew.run(parts, points.size() * (10.0 + columns), [&](Index part, int) {
    const PointArray scratch(1, columns);
    double *point = scratch[0], *sums = by_column[part];
    for (Index i = points.size() * part / parts, end = points.size() * (part + 1) / parts; i < end;
         ++i) {
      if (i % 1024 == 1023) crew.checkpoint();
      points.read(i, point);
      const double *centre = clusters.centres()[fit.labels[i]], weight = points.weight(i);
      Vec total{};
      for (Index c = 0; c < columns; c += kLanes) {
        const Vec difference = load(point + c) - load(centre + c);
        const Vec term = difference * difference * weight;
        store(sums + c, load(sums + c) + term);
        total += term;
      }
      by_cluster[part][fit.labels[i]] += sum_of(total);
    }
  });
  const auto sum_parts = [&](const PointArray& sums, Index count) {
    std::vector<double> totals(count);
    for (Index part = 0; part < parts; ++part)
      for (Index k = 0; k < count; ++k) totals[k] += sums[part][k];
    return totals;
  };
  fit.within_clusters = sum_parts(by_cluster, clusters.count());
  fit.within_columns = sum_parts(by_column, columns);
  fit.loss = std::accumulate(fit.within_columns.begin(), fit.within_columns.end(), 0.0);
}

// Adds the clusters one by one (West 1979), which gives exactly 0 where their centres agree.
std::vector<double> sum_between(const Clusters& clusters, Index columns) {
  std::vector<double> mean(clusters.centres()[0], clusters.centres()[0] + columns), sums(columns);
  double total = clusters.weight(0);
  for (Label j = 1; j < clusters.count(); total += clusters.weight(j++)) {
    const double share = clusters.weight(j) / (total + clusters.weight(j));
    for (Index c = 0; c < columns; ++c) {
      const double difference = clusters.centres()[j][c] - mean[c];
      sums[c] += total * share * difference * difference;
      mean[c] += share * difference;
    }
  }
  return sums;
}

Fit fit_once(const Points& points, const KMeansSpec& spec, PointArray centres, Crew crew) {
  Descent descent(points, spec.k, std::move(centres), spec.labels, crew);
  const std::string_view algorithm = spec.algorithm;
  Fit fit;
  fit.converged = algorithm == "lloyd"      ? descent.lloyd(spec.max_iter)
                  : algorithm == "macqueen" ? descent.macqueen(spec.max_iter)
                                            : descent.hartigan(spec.max_iter);
  fit.iterations = descent.iterations();
  fit.labels = descent.labels();
  sum_within(points, descent.clusters(), crew, fit);
  fit.between_columns = sum_between(descent.clusters(), points.columns());
  fit.centres.resize(spec.k * points.columns());
  for (Label j = 0; j < spec.k; ++j) {
    points.frame().leave(descent.clusters().centres()[j], &fit.centres[j * points.columns()]);
    fit.weights.push_back(descent.clusters().weight(j));
  }
  return fit;
}

// If no other start has confirmed the best, there is likely a better optimum near it. Many starts
// can afford a few blind tries; beyond those, a try must promise a gain, and the last have made
// one.
void look_beyond(Fit& best, const Points& points, const KMeansSpec& spec, const Starts& starts,
                 double* losses, Crew crew) {
  const auto confirms = [&](double loss) { return loss <= best.loss * (1 + 1e-9); };
  const bool is_given = spec.labels || spec.centres.count == spec.k;
  if (is_given || std::string_view(spec.algorithm) != "hartigan" || spec.k < 3 ||
      points.size() < kLeastRowsPerColumn * spec.k * points.columns() ||
      std::count_if(losses, losses + starts.count, confirms) > 1)
    return;
  Random random(~starts.seeds[0]);
  Index moves = divide_up(spec.k, kCentresPerMove);
  bool has_gained = true;
  for (Index tries = 0; tries < kMostRelocations; ++tries) {
    PointArray centres =
        enter_all(points.frame(), {best.centres.data(), spec.k, points.columns(), false});
    const bool is_blind = tries < starts.count / kStartsPerRelocation;
    if (!is_blind && !(has_gained && is_lopsided(points, best, centres, crew))) break;
    relocate(points, best, is_blind ? moves : 1, random, crew, centres);
    Fit next = fit_once(points, spec, std::move(centres), crew);
    has_gained = next.loss < best.loss;
    if (has_gained) {
      best = std::move(next);
    } else {
      moves = divide_up(moves, 2);
    }
  }
  *std::min_element(losses, losses + starts.count) = best.loss;
}

}  // namespace

KMeansOutcome kmeans(const Host& host, const KMeansSpec& spec, const Starts& starts,
                     const KMeansArrays& out) {
  const double cycles = 5 * cycles_per_pass(spec.rows, spec.k) * starts.count;
  Team team(host, cycles);
  if (const Index distinct = count_distinct(spec.rows, spec.k, team); distinct < spec.k)
    return {distinct, 0, false, 1};
  const Frame frame(spec.rows, spec.scales, team);
  const Points points(spec.rows, spec.weights, frame, team);
  const double bytes = 100.0 * points.size() + 50.0 * spec.k * points.columns();
  Fit best =
      best_start(team, starts.count, cycles, bytes, out.start_losses, [&](Index start, Crew crew) {
        Random random(starts.seeds[start]);
        return fit_once(points, spec, first_centres(points, spec, start, random, crew), crew);
      });
  look_beyond(best, points, spec, starts, out.start_losses, Crew(team));
  const auto publish = [](const auto& from, auto* to) { std::copy(from.begin(), from.end(), to); };
  publish(best.labels, out.labels);
  publish(best.centres, out.centres);
  publish(best.within_clusters, out.within_clusters);
  publish(best.within_columns, out.within_columns);
  publish(best.between_columns, out.between_columns);
  return {spec.k, best.iterations, best.converged, frame.magnification()};
}

void nearest_centres(const Host& host, const Rows& rows, const Rows& centres, const double* scales,
                     Index* labels) {
  Team team(host, cycles_per_pass(rows, centres.count));
  // Fitted to the centres, so that no row's label depends on the other rows.
  const Frame frame(centres, scales, team);
  const Points points(rows, nullptr, frame, team);
  const Clusters clusters(points, centres.count, enter_all(frame, centres));
  std::vector<Label> found(rows.count, kNoCluster);
  Bounds(points, clusters, Crew(team)).assign(found.data());
  std::copy(found.begin(), found.end(), labels);
}

}  // namespace fastmva::partitioning
