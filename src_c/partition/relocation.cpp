#include "partition/relocation.h"

#include <tuple>

namespace fastmva::partitioning {

namespace {

// Two centres this close, as a share of the way to a member, cut their cluster through its middle.
constexpr double kSplitStep = 0.01;

using Merge = std::tuple<double, Index, Index>;

// Each cluster's cheapest merge, by Ward's criterion, the cheapest first.
std::vector<Merge> rank_merges(const PointArray& centres, const std::vector<double>& weights,
                               Index columns, Crew crew) {
  const Index k = weights.size();
  std::vector<Merge> merges;
  for (Index a = 0; a < k; ++a, crew.checkpoint()) {
    Merge best{kInfinity, a, (a + 1) % k};
    for (Index b = 0; b < k; ++b) {
      const double factor = weights[a] / (weights[a] + weights[b]) * weights[b];
      if (b != a)
        best = std::min(best, {factor * squared_distance(centres[a], centres[b], columns), a, b});
    }
    merges.push_back(best);
  }
  std::sort(merges.begin(), merges.end());
  return merges;
}

// The first member of each cluster from a random row on.
std::vector<Index> draw_members(const std::vector<Label>& labels, Index k, Random& random) {
  const Index size = labels.size(), first = random.below(size);
  std::vector<Index> members(k);
  for (Index i = first; i-- > 0;) members[labels[i]] = i;
  for (Index i = size; i-- > first;) members[labels[i]] = i;
  return members;
}

}  // namespace

// Halving a Gaussian cloud takes away over half (2 / pi) of one column's sum of squares.
bool is_lopsided(const Points& points, const Partition& partition, const PointArray& centres,
                 Crew crew) {
  const std::vector<double>& within = partition.within_clusters;
  const double gain = 0.5 * *std::max_element(within.begin(), within.end()) / points.columns();
  return std::get<0>(rank_merges(centres, partition.weights, points.columns(), crew)[0]) < gain;
}

void relocate(const Points& points, const Partition& partition, Index moves, Random& random,
              Crew crew, PointArray& centres) {
  const auto& [labels, weights, within] = partition;
  const Index k = weights.size();
  const std::vector<Index> members = draw_members(labels, k, random);
  const PointArray member(1, points.columns());
  std::vector<char> is_taken(k);
  for (const auto& [cost, kept, freed] : rank_merges(centres, weights, points.columns(), crew)) {
    if (is_taken[kept] || is_taken[freed]) continue;
    is_taken[kept] = is_taken[freed] = true;
    Index split = -1;
    for (Index j = 0; j < k; ++j)
      if (!is_taken[j] && (split < 0 || within[j] > within[split])) split = j;
    if (split < 0 || moves-- == 0) return;
    is_taken[split] = true;

    points.read(members[split], member[0]);
    const double share = weights[freed] / (weights[kept] + weights[freed]);
    for (Index c = 0; c < points.columns(); ++c) {
      centres[kept][c] += share * (centres[freed][c] - centres[kept][c]);
      centres[freed][c] = centres[split][c] + kSplitStep * (member[0][c] - centres[split][c]);
    }
  }
}

}  // namespace fastmva::partitioning
