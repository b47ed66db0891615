#include "hierarchy/linkage/groups.h"

#include "hierarchy/merges.h"

namespace fastmva {

namespace {

struct Pairs {
  std::vector<Index> lefts, rights;
  Tile tile;
};

}  // namespace

void become_groups(Units& units, const Groups& groups) {
  std::vector<Index> firsts(groups.count());
  for (Index group = 0; group < groups.count(); ++group) firsts[group] = groups.of(group)[0];
  units.keep(firsts);
  std::copy_n(groups.sizes.begin(), groups.count(), units.sizes.begin());
}

Grouping::Grouping(const Source& source, const std::vector<double>& sizes, Method method)
    : source_(source), method_(method), groups_(sizes.size()), members_(sizes.size()) {
  for (Index unit = 0; unit < source.size(); ++unit) {
    groups_[unit] = {sizes[unit], 0, unit};
    members_[unit] = {halves_weights() ? 1 : sizes[unit], kNone};
  }
}

double Grouping::distance(Index a, Index b, Tile& workspace) const {
  if (a > b) std::swap(a, b);  // the same bits from either side
  Pairs& pairs = workspace.workspace<Pairs>();
  pairs.lefts.clear(), pairs.rights.clear();
  for (Index u = a; u != kNone; u = members_[u].next)
    for (Index v = b; v != kNone; v = members_[v].next)
      pairs.lefts.push_back(u), pairs.rights.push_back(v);
  double* entries = workspace.scratch<double>(pairs.lefts.capacity());
  source_.read_pairs(pairs.lefts, pairs.rights, entries, pairs.tile);
  return with_fold(method_, [&](auto fold) {
    double total = 0;
    for (std::size_t k = 0; k < pairs.lefts.size(); ++k) {
      const double left = members_[pairs.lefts[k]].weight, right = members_[pairs.rights[k]].weight;
      total = fold.combine(total, fold.weigh(left, right, entries[k]));
    }
    total /= unit_of_weight(a) * unit_of_weight(b);
    return fold.finish(total, groups_[a].size, groups_[a].spread, groups_[b].size,
                       groups_[b].spread);
  });
}

void Grouping::merge(Index a, Index b, double height) {
  Group& joint = groups_[b];
  members_[joint.last].next = a;
  joint.last = std::exchange(groups_[a].last, kNone);
  const double share = halves_weights() ? 0.5 : groups_[a].size / (groups_[a].size + joint.size);
  joint.size += groups_[a].size;
  joint.spread = method_ == Method::kWard
                     ? joint.spread + (groups_[a].spread + height)
                     : share * groups_[a].spread + (1 - share) * (joint.spread + share * height);
  if (halves_weights()) for_each_member(b, [&](Index unit) { members_[unit].weight /= 2; });
}

Groups Grouping::finish(const std::vector<bool>& is_finished) const {
  const Index count = groups_.size();
  std::vector<Index> names(count, kNone);
  for (Index name = 0; name < count; ++name)
    if (groups_[name].last != kNone && !is_finished[name])
      for (Index u = name; u != kNone; u = members_[u].next) names[u] = name;

  Groups groups;
  groups.weights.resize(count + kLanes);
  for (Index first = 0; first < count; ++first) {
    const Index name = names[first];
    if (name == kNone) continue;
    for (Index u = name; u != kNone; u = members_[u].next) {
      names[u] = kNone;
      groups.members.push_back(u);
      groups.weights[u] = share(u, name);
    }
    std::sort(groups.members.begin() + groups.starts.back(), groups.members.end());
    groups.starts.push_back(groups.members.size());
    groups.sizes.push_back(groups_[name].size);
    groups.spreads.push_back(groups_[name].spread);
  }
  groups.sizes.resize(groups.count() + kLanes, 1);
  groups.spreads.resize(groups.count() + kLanes);
  groups.labels.assign(count + kLanes, static_cast<std::int32_t>(groups.count()));
  for (Index group = 0; group < groups.count(); ++group)
    for (const Index u : groups.of(group)) groups.labels[u] = static_cast<std::int32_t>(group);
  return groups;
}

}  // namespace fastmva
