// Clusters that know only their shortlists. The chain joins them for as long as the lists prove who
// is nearest, and each merge that it makes is one that the full matrix would have led to.
//
// Every list keeps this true: a cluster is no nearer than the least entry for any of its parts, or
// than the radius if none is listed. Reducibility carries that through the merges of others, and
// the update of Lance and Williams, which is monotone, through the owner's own.
#pragma once

#include "hierarchy/linkage/chain.h"
#include "hierarchy/linkage/job.h"
#include "hierarchy/neighbours/shortlists.h"
#include "hierarchy/union_find.h"

namespace fastmva {

// What a stage did with its units.
struct Outcome {
  Merges merges;
  std::vector<bool> is_finished;  // for a cluster that nothing is within the limit of

  // How many clusters go on to the next stage.
  Index remaining() const {
    return std::count(is_finished.begin(), is_finished.end(), false) - merges.size();
  }
};

// `Exact` offers distance(a, b), merge(a, b, distance) and kMaxMembers, past which a cluster waits
// for the next stage because measuring it costs too much.
template <class Exact>
class Prover {
  static constexpr int kLength = Shortlist::kLength;

 public:
  Prover(Shortlists shortlists, Exact& exact, const std::vector<double>& sizes, const Job& job)
      : shortlists_(std::move(shortlists)),
        exact_(exact),
        job_(job),
        sets_(sizes.size()),
        smallest_size_(*std::min_element(sizes.begin(), sizes.end())),
        is_finished_(sizes.size()) {
    clusters_.reserve(sizes.size());
    for (const double size : sizes) clusters_.push_back({size});
  }

  Outcome run() && {
    Merges merges = follow_chain(*this, clusters_.size(), job_.limit, job_.team);
    return {std::move(merges), std::move(is_finished_)};
  }

  Neighbour nearest(Index owner) {
    if (clusters_[owner].members > Exact::kMaxMembers) return {-1, kNone};
    const Shortlist& list = shortlists_.lists[owner];
    for (++visit_; list.rivals[0].unit != kNone;) {
      const Rival first = list.rivals[0];
      if (is_exact(first)) {
        if (job_.refuses_ties) job_.require_gap(list.distances[0], runner_up(owner));
        return {list.distances[0], clusters_[first.unit].is_waiting ? kNone : first.unit};
      }
      const Index other = sets_.find(first.unit);
      const bool is_new = std::exchange(clusters_[other].visit, visit_) != visit_;
      replace_first(owner, other, is_new ? exact_.distance(owner, other) : kInfinity);
    }
    // A bound that just reaches the previous member's distance would pass for a proof.
    return {shortlists_.radii[owner] * (job_.refuses_ties ? 1 - 1e-9 : 1), kNone};
  }

  void merge(Index a, Index b, double distance) {
    ++visit_;
    candidate_count_ = 0;
    collect(a, b, 0);
    collect(b, a, 1);
    Shortlist& list = shortlists_.lists[b];
    double& radius = shortlists_.radii[b];
    list.clear(kInfinity);
    job_.rule.with_update(clusters_[a].size, clusters_[b].size, distance, [&](auto update) {
      const double radii[2] = {shortlists_.radii[a], radius};
      radius = update(radii[0], radii[1], smallest_size_);
      for (const Candidate& candidate : Span<Candidate>(candidates_, candidate_count_)) {
        const Cluster& other = clusters_[candidate.cluster];
        const double joint = update(min(candidate.distances[0], radii[0]),
                                    min(candidate.distances[1], radii[1]), other.size);
        const bool is_known = candidate.is_exact[0] && candidate.is_exact[1];
        if (joint <= radius && joint < list.last())
          list.insert(joint, {candidate.cluster, is_known ? other.members : Rival::kBound});
      }
    });
    radius = min(radius, list.last());
    clusters_[b].size += clusters_[a].size;
    clusters_[b].members += std::exchange(clusters_[a].members, -1);
    sets_.attach(a, b);
    exact_.merge(a, b, distance);
  }

  void retire(Index cluster, double distance) {
    clusters_[cluster].is_waiting = true;
    is_finished_[cluster] = !(distance < job_.limit);
  }
  void set_aside(Index) {}
  bool is_full() const { return false; }

 private:
  struct Cluster {
    double size;
    Index visit = 0;
    std::int32_t members = 1;  // -1 once it is part of another
    std::int16_t candidate = 0;
    bool is_waiting = false;
  };

  // A rival of either of two clusters that are merging.
  struct Candidate {
    double distances[2];
    bool is_exact[2];
    std::int32_t cluster;
  };

  bool is_exact(Rival rival) const { return clusters_[rival.unit].members == rival.members; }

  // A bound on all but the first in the list.
  double runner_up(Index owner) {
    const Shortlist& list = shortlists_.lists[owner];
    for (int k = 1; k < kLength && list.rivals[k].unit != kNone; ++k)
      if (sets_.find(list.rivals[k].unit) != list.rivals[0].unit) return list.distances[k];
    return shortlists_.radii[owner];
  }

  void replace_first(Index owner, Index other, double distance) {
    Shortlist& list = shortlists_.lists[owner];
    const bool stays = distance < kInfinity && distance <= shortlists_.radii[owner];
    int k = 0;
    for (; k + 1 < kLength && list.rivals[k + 1].unit != kNone; ++k) {
      if (stays && distance <= list.distances[k + 1]) break;
      list.distances[k] = list.distances[k + 1], list.rivals[k] = list.rivals[k + 1];
    }
    list.distances[k] = distance;
    list.rivals[k] = {static_cast<std::int32_t>(stays ? other : kNone), clusters_[other].members};
  }

  void collect(Index owner, Index partner, int side) {
    const Shortlist& list = shortlists_.lists[owner];
    for (int k = 0; k < kLength && list.rivals[k].unit != kNone; ++k) {
      const auto other = static_cast<std::int32_t>(sets_.find(list.rivals[k].unit));
      if (other == partner) continue;
      Cluster& cluster = clusters_[other];
      if (std::exchange(cluster.visit, visit_) != visit_) {
        cluster.candidate = candidate_count_++;
        candidates_[cluster.candidate] = {{kInfinity, kInfinity}, {false, false}, other};
      }
      Candidate& candidate = candidates_[cluster.candidate];
      const bool is_known = is_exact(list.rivals[k]);
      if (is_known || candidate.distances[side] == kInfinity)
        candidate.distances[side] = list.distances[k], candidate.is_exact[side] = is_known;
    }
  }

  Shortlists shortlists_;
  Exact& exact_;
  const Job& job_;
  UnionFind sets_;
  const double smallest_size_;  // Ward's update is least for the smallest cluster
  std::vector<Cluster> clusters_;
  std::vector<bool> is_finished_;
  Index visit_ = 0;
  Candidate candidates_[2 * kLength];
  std::int16_t candidate_count_ = 0;
};

template <class Exact>
Outcome merge_proven(Shortlists shortlists, Exact& exact, const Units& units, const Job& job) {
  return Prover<Exact>(std::move(shortlists), exact, units.sizes, job).run();
}

}  // namespace fastmva
