// Joins reciprocal nearest neighbours, in rounds, for as long as the shortlists prove them. Each
// merge is one that the full matrix would have led to.
#pragma once

#include "hierarchy/linkage/listed_clusters.h"

namespace fastmva {

// `Exact` offers distance(a, b, Tile& workspace), merge(a, b, distance), the rough cycles() of a
// distance, and kMaxMembers, past which a cluster waits for the next stage.
template <class Exact>
class Prover {
 public:
  Prover(Shortlists shortlists, Exact& exact, const Units& units, const Job& job)
      : clusters_(std::move(shortlists), units.sizes, job),
        exact_(exact),
        job_(job),
        tiles_(job.team),
        findings_(units.count()) {
    merges_.reserve(units.count());
  }

  Outcome run() && {
    merge_while_proven();
    return outcome();
  }

  // The same, for distances that are best found many at a time: `measure_all(Merges&)` sets the
  // height of each pair.
  template <class MeasureAll>
  Outcome run_in_passes(MeasureAll measure_all) && {
    constexpr double kWorthAPass = 0.9;
    may_measure_ = false;
    for (Index before = findings_.size();;) {
      merge_while_proven();
      const Index left = findings_.size() - merges_.size();
      if (left >= kWorthAPass * std::exchange(before, left)) return outcome();
      Merges pairs = clusters_.unmeasured_pairs(Exact::kMaxMembers), measured = pairs;
      measure_all(measured);
      for (std::size_t k = 0; k < pairs.size(); ++k) pairs[k].height = measured[k].height;
      clusters_.record(pairs);
    }
  }

 private:
  // A round looks only at new clusters and at those that they point to. Others whose nearest has
  // changed wait until that dies down, or a hub would have all its followers measured each time.
  void merge_while_proven() {
    std::vector<Index> open, active;
    for (std::size_t cluster = 0; cluster < findings_.size(); ++cluster)
      if (clusters_.members(cluster)) open.push_back(cluster);
    for (active = open; !active.empty();) {
      const std::size_t before = merges_.size();
      while (!active.empty()) active = round(active);
      const auto is_closed = [&](Index cluster) {
        return !clusters_.members(cluster) || !has_partner(cluster);
      };
      open.erase(std::remove_if(open.begin(), open.end(), is_closed), open.end());
      if (merges_.size() - before < open.size() / 500) break;
      for (const Index cluster : open)
        if (is_stale(cluster)) active.push_back(cluster);
    }
  }

  Outcome outcome() {
    std::vector<bool> is_finished(findings_.size());
    for (std::size_t cluster = 0; cluster < findings_.size(); ++cluster)
      is_finished[cluster] =
          clusters_.members(cluster) && !(findings_[cluster].distance < job_.limit);
    return {std::move(merges_), std::move(is_finished)};
  }

  struct Finding {
    double distance;  // no cluster is nearer, even once the finding is stale
    Rival nearest;
    Index taken_in = 0;  // the last round that merged it, or asked for it to be looked at
  };

  bool has_partner(Index cluster) const {
    return findings_[cluster].nearest.unit != kNone && findings_[cluster].distance < job_.limit;
  }
  bool is_stale(Index cluster) const {
    const Rival nearest = findings_[cluster].nearest;
    return nearest.unit != kNone && clusters_.members(nearest.unit) != nearest.members;
  }

  void look_at(Index cluster, Tile& tile) {
    const auto measure = [&](Index other) { return exact_.distance(cluster, other, tile); };
    const Neighbour near = clusters_.members(cluster) > Exact::kMaxMembers ? Neighbour{-1, kNone}
                           : may_measure_ ? clusters_.nearest(cluster, measure)
                                          : clusters_.known_nearest(cluster);
    findings_[cluster].distance = near.distance;
    findings_[cluster].nearest = {static_cast<std::int32_t>(near.item),
                                  near.item == kNone ? 0 : clusters_.members(near.item)};
  }

  // Returns the clusters for the next round to look at.
  std::vector<Index> round(Items active) {
    Team& team = job_.team;
    team.run(active.size(), active.size() * (200 + 2 * exact_.cycles()),
             [&](Index k, int worker) { look_at(active[k], tiles_[worker]); });

    ++round_;
    const Index first = merges_.size();
    std::vector<Index> next;
    for (const Index cluster : active) {
      if (!has_partner(cluster)) continue;
      Finding &own = findings_[cluster], &other = findings_[own.nearest.unit];
      const Index partner = own.nearest.unit;
      if (own.taken_in == round_ || other.taken_in == round_) continue;
      if (is_stale(partner)) {
        next.push_back(partner), other.taken_in = round_;
      } else if (other.nearest.unit == cluster || other.distance >= own.distance) {
        const bool is_larger = clusters_.members(cluster) > clusters_.members(partner);
        merges_.push_back(
            {is_larger ? partner : cluster, is_larger ? cluster : partner, own.distance});
        next.push_back(merges_.back().b), own.taken_in = other.taken_in = round_;
      }
    }

    const Span<Merge> made = Span<Merge>(merges_).slice(first, merges_.size());
    team.run(made.size(), 800.0 * made.size(),
             [&](Index k, int worker) { clusters_.merge_lists(made[k], worker); });
    for (const Merge& merge : made)
      clusters_.join(merge), exact_.merge(merge.a, merge.b, merge.height);
    if (round_ % 64 == 0) team.checkpoint();
    return next;
  }

  ListedClusters clusters_;
  Exact& exact_;
  const Job& job_;
  PerWorker<Tile> tiles_;
  std::vector<Finding> findings_;
  Merges merges_;
  Index round_ = 0;
  bool may_measure_ = true;
};

template <class Exact>
Outcome merge_proven(Shortlists shortlists, Exact& exact, const Units& units, const Job& job) {
  return Prover<Exact>(std::move(shortlists), exact, units, job).run();
}

}  // namespace fastmva
