#include "hierarchy/linkage/listed_centres.h"

#include "hierarchy/linkage/closest_pair.h"

namespace fastmva {

namespace {
// In rows of the matrix. A merge earns a small share of the row that it would otherwise cost.
constexpr double kMostCredit = 100, kCreditPerMerge = 0.15;
constexpr double kUnlisted = -1;
}  // namespace

ListedCentres::ListedCentres(const Source& source, const Shortlists& shortlists, const Units& units,
                             Job& job)
    : source_(source),
      shortlists_(shortlists),
      team_(job.team),
      tiles_(job.team),
      grouping_(source, units.sizes, job.rule.method),
      clusters_(source.size()),
      labels_(index_range(0, source.size())),
      floors_(source.size() + kScanStep),
      savings_(source.size(), kUnlisted),
      credit_(kMostCredit * source.size()) {}

Neighbour ListedCentres::nearest_older(Index cluster) {
  if (!clusters_[cluster].birth) return nearest_after(source_, cluster, floors_.data(), tiles_[0]);
  if (clusters_[cluster].gave_bound) return from_rows(cluster);
  const Neighbour near = from_lists(cluster);
  clusters_[cluster].gave_bound = near.item == kNone;
  return near;
}

Neighbour ListedCentres::from_lists(Index cluster) {
  double reach = 0;
  candidates_.clear();
  grouping_.for_each_member(cluster, [&](Index unit) {
    const double share = grouping_.share(unit, cluster), radius = shortlists_.radii[unit];
    const Shortlist& list = shortlists_.lists[unit];
    reach += share * radius;
    for (int k = 0; k < Shortlist::kLength && list.rivals[k].unit != kNone; ++k) {
      const Index rival = list.rivals[k].unit, other = labels_[rival];
      if (!is_older(other, cluster)) continue;
      if (savings_[other] == kUnlisted) candidates_.push_back({0, other}), savings_[other] = 0;
      savings_[other] += share * grouping_.share(rival, other) * (radius - list.distances[k]);
    }
  });
  const Index terms = Shortlist::kLength * clusters_[cluster].members;
  credit_ -= terms;
  // In a tight group the savings cancel nearly all of the radii, so bounds allow for their
  // rounding.
  reach = reach * (1 - (terms + 8) * 0x1p-51) - grouping_.spread(cluster);
  for (auto& [bound, other] : candidates_)
    bound = reach - std::exchange(savings_[other], kUnlisted) - grouping_.spread(other);

  Neighbour near{reach - clusters_[cluster].widest_older, kNone};
  const auto is_nearer = [](Neighbour a, Neighbour b) { return a.distance < b.distance; };
  const auto beats = [&](double distance) {  // an equal beats a mere bound
    return distance < near.distance || (distance == near.distance && near.item == kNone);
  };
  while (!candidates_.empty()) {
    Neighbour& likeliest = *std::min_element(candidates_.begin(), candidates_.end(), is_nearer);
    if (!beats(likeliest.distance)) break;
    const double distance = grouping_.distance(cluster, likeliest.item, tiles_[0]);
    credit_ -= clusters_[cluster].members * clusters_[likeliest.item].members;
    if (beats(distance)) near = {distance, likeliest.item};
    likeliest = candidates_.back();
    candidates_.pop_back();
  }
  return near;
}

Neighbour ListedCentres::from_rows(Index cluster) {
  const Index count = source_.size();
  const std::vector<Index> units = index_range(0, count);
  std::vector<double> row(count), sums(count), totals(count);
  grouping_.for_each_member(cluster, [&](Index unit) {
    read_row(source_, unit, units, row.data(), tiles_, team_);
    const double share = grouping_.share(unit, cluster);
    for (Index k = 0; k < count; ++k) sums[k] += share * row[k];
  });
  credit_ -= (clusters_[cluster].members + 1) * count;
  for (Index k = 0; k < count; ++k) totals[labels_[k]] += grouping_.share(k, labels_[k]) * sums[k];
  Neighbour near{kInfinity, kNone};
  for (Index other = 0; other < count; ++other) {
    const double distance = totals[other] - grouping_.spread(cluster) - grouping_.spread(other);
    if (distance < near.distance && labels_[other] == other && is_older(other, cluster))
      near = {distance, other};
  }
  return near;
}

void ListedCentres::merge(Index a, Index b, double distance) {
  grouping_.for_each_member(a, [&](Index unit) { labels_[unit] = b; });
  grouping_.merge(a, b, distance);
  floors_[a] = floors_[b] = kInfinity;
  clusters_[b] = {++step_, clusters_[a].members + clusters_[b].members, widest_, false};
  widest_ = max(widest_, grouping_.spread(b));
  credit_ = min(credit_ + kCreditPerMerge * source_.size(), kMostCredit * source_.size());
}

}  // namespace fastmva
