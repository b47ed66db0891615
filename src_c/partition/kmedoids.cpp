// Unlike the paper, which tries one candidate at a time, this weighs a batch of them in the lanes
// of vectors, and makes the best of their swaps. It likewise ends when no swap of any item helps.
#include "partition/kmedoids.h"

#include "partition/medoids.h"
#include "partition/starts.h"
#include "partition/swaps.h"

namespace fastmva::partitioning {

namespace {

struct Fit {
  std::vector<Index> medoids;
  std::vector<Medoids::Neighbours> neighbours;
  double loss;
  Index distinct;
};

// Each is drawn in proportion to its distance from those before it, as in k-means++.
void draw_medoids(Medoids& medoids, Index size, Index k, Random& random, Crew crew) {
  for (Index j = 0; j < k; ++j, crew.checkpoint()) {
    const auto is_free = [&](Index i) { return double(!medoids.includes(i)); };
    const auto distance = [&](Index i) { return medoids.neighbours()[i].distance; };
    const double loss = j == 0 ? 0 : medoids.loss();
    medoids.add(loss > 0 ? random.draw(0, size, loss, distance)
                         : random.draw(0, size, double(size - j), is_free));
  }
}

void swap_until_stable(const Source& source, Medoids& medoids, bool checks_entries, Random& random,
                       Crew crew) {
  SwapSearch search(source, medoids, crew);
  // In a random order, or sorted items would make the medoids creep.
  std::vector<Index> batches = index_range(0, divide_up(source.size(), SwapSearch::kBatch));
  const Index count = batches.size();
  for (Index b = 1; b < count; ++b)
    std::swap(batches[b], batches[Index(random.uniform() * (b + 1))]);
  for (Index visit = 0, settled = 0; settled < count; ++visit, ++settled) {
    for (bool check = checks_entries && visit < count;; check = false, settled = 0) {
      const Swap best = search.best_in(batches[visit % count], check);
      if (!(best.change < 0 && medoids.try_swap(best.cluster, best.item))) break;
    }
  }
}

void publish(const Fit& fit, const KMedoidsArrays& out) {
  const Index k = fit.medoids.size();
  std::copy_n(fit.medoids.begin(), k, out.medoids);
  for (Index i = 0; i < Index(fit.neighbours.size()); ++i)
    out.labels[i] = fit.neighbours[i].nearest, out.distances[i] = fit.neighbours[i].distance;
  for (Index j = 0; j < k; ++j) out.labels[fit.medoids[j]] = j;
}

}  // namespace

Index kmedoids(const Host& host, const SourceSpec& spec, Index k, const Index* given,
               const Starts& starts, const KMedoidsArrays& out) {
  const double cycles = (4 * cycles_per_sweep(spec) + 100.0 * k * size_of(spec)) * starts.count;
  Team team(host, cycles);
  const auto source = make_source(spec, team);
  const auto fit_once = [&](Index start, Crew crew) {
    Random random(starts.seeds[start]);
    Medoids medoids(*source, k, crew);
    if (given && start == 0) {
      for (Index j = 0; j < k; ++j, crew.checkpoint()) medoids.add(given[j]);
    } else {
      draw_medoids(medoids, source->size(), k, random, crew);
    }
    swap_until_stable(*source, medoids, start == 0, random, crew);
    medoids.sort();
    return Fit{medoids.items(), medoids.neighbours(), medoids.loss(), medoids.count_distinct()};
  };
  const double bytes = 8.0 * (k + 10) * source->size();
  const Fit best = best_start(team, starts.count, cycles, bytes, out.start_losses, fit_once);
  publish(best, out);
  return best.distinct;
}

}  // namespace fastmva::partitioning
