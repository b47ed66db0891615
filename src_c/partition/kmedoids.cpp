// Unlike the paper, which tries one candidate at a time, this weighs a batch of them in the lanes
// of vectors, and makes the best of their swaps. It likewise ends when no swap of any item helps.
#include "partition/kmedoids.h"

#include "partition/medoids.h"
#include "partition/random.h"
#include "partition/starts.h"
#include "partition/swaps.h"

namespace fastmva::partitioning {

namespace {

// Shaking costs less than the descent before it. On few items, another start is better value.
constexpr Index kLeastToShake = 1000, kItemsPerShakenBatch = 96, kLeastRounds = 3,
                kMostRounds = 100;
constexpr Index kShortlistedPerMedoid = 8, kMostShortlisted = 512, kShakenAtOnce = 6;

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

// Goes round `count` batches until none has a swap that helps. best_of(batch, is_first_visit)
// weighs one.
template <class BestOf>
void swap_until_stable(Medoids& medoids, Index count, BestOf best_of) {
  for (Index visit = 0, settled = 0; settled < count; ++visit, ++settled) {
    for (bool is_first = visit < count;; is_first = false, settled = 0) {
      const Swap best = best_of(visit % count, is_first);
      if (!(best.change < 0 && medoids.try_swap(best.cluster, best.item))) break;
    }
  }
}

void descend(Medoids& medoids, SwapSearch& search, Index size, bool checks_entries,
             Random& random) {
  // In a random order, or sorted items would make the medoids creep.
  std::vector<Index> batches = index_range(0, divide_up(size, SwapSearch::kBatch));
  for (Index b = 1; b < Index(batches.size()); ++b)
    std::swap(batches[b], batches[random.below(b + 1)]);
  swap_until_stable(medoids, batches.size(), [&](Index at, bool is_first) {
    return search.best_in(batches[at], checks_entries && is_first);
  });
}

Index shortlisted_batches(Index k) {
  return divide_up(min(kShortlistedPerMedoid * k, kMostShortlisted), SwapSearch::kBatch);
}

// Looks beyond an optimum, as in Hansen and Mladenovic 1997, "Variable neighborhood search for the
// p-median": moves some medoids to random members of their clusters, swaps until stable, and goes
// back unless the loss fell. Only a shortlist of items takes part, which makes a round cheap.
// Returns whether the loss fell.
bool shake(Medoids& medoids, SwapSearch& search, Index size, Random& random, Crew crew) {
  const Index k = medoids.items().size();
  const Index batches = shortlisted_batches(k);
  const Index rounds = min(kMostRounds, (size - kLeastToShake) / (kItemsPerShakenBatch * batches));
  if (k == 1 || 2 * k > kMostShortlisted || rounds < kLeastRounds) return false;
  search.draw_up_shortlist(batches);
  const double first_loss = medoids.loss();
  for (Index round = 0; round < rounds; ++round, crew.checkpoint()) {
    const std::vector<Index> before = medoids.items();
    const double loss = medoids.loss();
    for (Index shaken = 0; shaken < min(k, kShakenAtOnce); ++shaken) {
      const Index item = random.below(size);
      if (!medoids.includes(item)) medoids.swap(medoids.neighbours()[item].nearest, item);
    }
    swap_until_stable(medoids, batches,
                      [&](Index at, bool) { return search.best_shortlisted(at); });
    if (medoids.loss() >= loss) medoids.become(before);
  }
  return medoids.loss() < first_loss;
}

void publish(const Fit& fit, const KMedoidsArrays& out) {
  const Index k = fit.medoids.size();
  std::copy_n(fit.medoids.begin(), k, out.medoids);
  for (Index i = 0; i < Index(fit.neighbours.size()); ++i)
    out.labels[i] = fit.neighbours[i].nearest, out.distances[i] = fit.neighbours[i].distance;
  for (Index j = 0; j < k; ++j) out.labels[fit.medoids[j]] = j;
}

}  // namespace

double kmedoids_bytes(Index size, Index k) {
  const Index shortlisted = size > kLeastToShake ? shortlisted_batches(k) * SwapSearch::kBatch : 0;
  return 8.0 * size * (k + 20 + shortlisted);
}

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
    SwapSearch search(*source, medoids, crew);
    descend(medoids, search, source->size(), start == 0, random);
    if (!given && shake(medoids, search, source->size(), random, crew))
      descend(medoids, search, source->size(), false, random);
    medoids.sort();
    return Fit{medoids.items(), medoids.neighbours(), medoids.loss(), medoids.count_distinct()};
  };
  const double bytes = kmedoids_bytes(source->size(), k);
  const Fit best = best_start(team, starts.count, cycles, bytes, out.start_losses, fit_once);
  publish(best, out);
  return best.distinct;
}

}  // namespace fastmva::partitioning
