#include "hierarchy/linkage/listed_clusters.h"

#include <numeric>

namespace fastmva {

ListedClusters::ListedClusters(Shortlists shortlists, const std::vector<double>& sizes,
                               const Job& job)
    : shortlists_(std::move(shortlists)),
      job_(job),
      smallest_size_(*std::min_element(sizes.begin(), sizes.end())),
      clusters_(sizes.size()),
      roots_(sizes.size()),
      next_(sizes.size(), kNone),
      places_(job.team, sizes.size()) {
  std::iota(roots_.begin(), roots_.end(), 0);
  for (const std::int32_t unit : roots_) clusters_[unit] = {sizes[unit], 1, unit};
}

// A bound on all but the first in the list.
double ListedClusters::runner_up(Index owner) const {
  const Shortlist& list = shortlists_.lists[owner];
  for (int k = 1; k < kLength && list.rivals[k].unit != kNone; ++k)
    if (roots_[list.rivals[k].unit] != list.rivals[0].unit) return list.distances[k];
  return shortlists_.radii[owner];
}

// An infinite distance drops the entry.
void ListedClusters::replace_first(Index owner, std::int32_t other, double distance) {
  Shortlist& list = shortlists_.lists[owner];
  const bool stays = distance < kInfinity && distance <= shortlists_.radii[owner];
  int k = 0;
  for (; k + 1 < kLength && list.rivals[k + 1].unit != kNone; ++k) {
    if (stays && distance <= list.distances[k + 1]) break;
    list.distances[k] = list.distances[k + 1], list.rivals[k] = list.rivals[k + 1];
  }
  list.distances[k] = distance;
  list.rivals[k] = {stays ? other : std::int32_t{kNone}, members(other)};
}

Neighbour ListedClusters::known_nearest(Index owner) const {
  const Shortlist& list = shortlists_.lists[owner];
  const Rival first = list.rivals[0];
  if (first.unit == kNone) return {shortlists_.radii[owner], kNone};
  return {list.distances[0], is_exact(first) ? first.unit : kNone};
}

Merges ListedClusters::unmeasured_pairs(Index most_members) const {
  Merges pairs;
  for (Index owner = 0; owner < shortlists_.count(); ++owner) {
    if (!members(owner) || members(owner) > most_members) continue;
    const Index first = pairs.size();
    for (const Rival rival : shortlists_.lists[owner].rivals) {
      if (rival.unit == kNone || is_exact(rival)) continue;
      const auto is_same = [&](const Merge& pair) { return pair.b == roots_[rival.unit]; };
      if (std::none_of(pairs.begin() + first, pairs.end(), is_same))
        pairs.push_back({owner, roots_[rival.unit], 0});
    }
  }
  return pairs;
}

void ListedClusters::record(const Merges& pairs) {
  for (auto pair = pairs.begin(); pair != pairs.end();) {
    const Index owner = pair->a;
    Shortlist& list = shortlists_.lists[owner];
    const Shortlist old = list;
    list.clear(kInfinity);
    for (int k = 0; k < kLength; ++k)
      if (old.rivals[k].unit != kNone && is_exact(old.rivals[k]))
        list.insert(old.distances[k], old.rivals[k]);
    for (; pair != pairs.end() && pair->a == owner; ++pair)
      if (pair->height <= shortlists_.radii[owner])
        list.insert(pair->height, {static_cast<std::int32_t>(pair->b), members(pair->b)});
  }
}

void ListedClusters::merge_lists(const Merge& merge, int worker) {
  // The rivals of either side, with what each side knows of them.
  const Index sides[2] = {merge.a, merge.b};
  const double radii[2] = {shortlists_.radii[merge.a], shortlists_.radii[merge.b]};
  std::int32_t rivals[2 * kLength + 1] = {};
  double distances[2][2 * kLength + 1], sizes[2 * kLength + 1];
  std::uint64_t are_exact[2] = {};
  std::fill_n(distances[0], 2 * kLength + 1, radii[0]);
  std::fill_n(distances[1], 2 * kLength + 1, radii[1]);
  std::fill_n(sizes, 2 * kLength + 1, 1.0);
  std::uint8_t* places = places_[worker].data();
  int count = 0;
  for (int side = 0; side < 2; ++side) {
    const Shortlist& list = shortlists_.lists[sides[side]];
    for (int k = 0; k < kLength && list.rivals[k].unit != kNone; ++k) {
      const std::int32_t other = roots_[list.rivals[k].unit];
      const bool is_listed = (places[other] < count) & (rivals[places[other]] == other);
      const int place = places[other] = is_listed ? places[other] : count;
      count += !is_listed;
      rivals[place] = other, sizes[place] = clusters_[other].size;
      // Entries ascend, so a cluster's first is its least; an exact one overrides it.
      const bool is_known = is_exact(list.rivals[k]);
      double& known = distances[side][place];
      known = is_known ? list.distances[k] : min(known, list.distances[k]);
      are_exact[side] |= std::uint64_t{is_known} << place;
    }
  }

  double radius, joint[2 * kLength];
  job_.rule.with_update(
      clusters_[merge.a].size, clusters_[merge.b].size, merge.height, [&](auto update) {
        radius = update(splat(radii[0]), splat(radii[1]), splat(smallest_size_))[0];
        for (int k = 0; k < count; k += kLanes)
          store(joint + k, update(load(distances[0] + k), load(distances[1] + k), load(sizes + k)));
      });
  Shortlist& list = shortlists_.lists[merge.b];
  list.clear(kInfinity);
  for (int k = 0; k < count; ++k) {
    if (rivals[k] == merge.a || rivals[k] == merge.b || joint[k] > radius ||
        !(joint[k] < list.last()))
      continue;
    const bool is_known = (are_exact[0] & are_exact[1]) >> k & 1;
    list.insert(joint[k], {rivals[k], is_known ? members(rivals[k]) : Rival::kBound});
  }
  shortlists_.radii[merge.b] = min(radius, list.last());
}

void ListedClusters::join(const Merge& merge) {
  Cluster &part = clusters_[merge.a], &whole = clusters_[merge.b];
  for (Index unit = merge.a; unit != kNone; unit = next_[unit])
    roots_[unit] = static_cast<std::int32_t>(merge.b);
  next_[whole.last] = static_cast<std::int32_t>(merge.a);
  whole = {whole.size + part.size, whole.members + std::exchange(part.members, 0), part.last};
}

}  // namespace fastmva
