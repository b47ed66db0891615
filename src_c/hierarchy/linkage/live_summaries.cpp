#include "hierarchy/linkage/live_summaries.h"

#include "hierarchy/argmin.h"

namespace fastmva {

namespace {
constexpr Index kBlock = 512;

}  // namespace

LiveSummaries::LiveSummaries(Summaries& summaries, Team& team, bool takes_roots)
    : summaries_(summaries),
      team_(team),
      takes_roots_(takes_roots),
      products_(summaries.points(), summaries.points(), team),
      slots_(index_range(0, summaries.count())),
      clusters_(slots_),
      births_(summaries.count()),
      traits_(summaries.traits()),
      bounds_(round_up(summaries.count(), kBlock)),
      query_(summaries.columns() + kLanes) {
  births_.resize(bounds_.size(), kNaN);
  traits_.resize(bounds_.size(), 1);
}

Neighbour LiveSummaries::scan(Index cluster, double born_by) {
  const Index count = clusters_.size(), own = slots_[cluster];
  const float norm = products_.shift(summaries_.points()[cluster], query_.data());
  const Vec trait = splat(traits_[own]);
  const double birth = std::exchange(births_[own], kNaN);
  block_bounds_.resize(divide_up(count, kBlock));
  team_.run_ranges(
      count, kBlock, count * (1 + summaries_.columns() / 8.0), [&](Index first, Index last, int) {
        Vec least = splat(kInfinity);
        products_.read_row(query_.data(), norm, first, last, [&](Vec squared, Index k) {
          const Vec weighed = summaries_.weigh(squared, trait, load(&traits_[k]));
          const Vec bounds = select(load(&births_[k]) <= born_by, weighed, splat(kInfinity));
          store(&bounds_[k], bounds);
          least = min(least, bounds);
        });
        block_bounds_[first / kBlock] = min_of(least);
      });
  births_[own] = birth;

  // The lowest bound is measured first, and then whatever could still beat it.
  const auto end_of = [&](Index block) { return min(count, (block + 1) * kBlock); };
  const Index likeliest =
      std::min_element(block_bounds_.begin(), block_bounds_.end()) - block_bounds_.begin();
  const Index lowest = argmin(likeliest * kBlock, end_of(likeliest), [&](Index k) {
                         return load(&bounds_[k]);
                       }).item;
  if (lowest == kNone) return {kInfinity, kNone};
  Neighbour near{kInfinity, kNone};
  double within = kInfinity;  // what a bound must be below
  const auto measure = [&](Index slot) {
    const double found = distance(cluster, clusters_[slot]);
    if (!(found < near.distance)) return;
    near = {found, clusters_[slot]};
    within = takes_roots_ ? found * found + 0x1p-1000 : found;
  };
  measure(lowest);
  bounds_[lowest] = kInfinity;
  for (Index block = 0; block < Index(block_bounds_.size()); ++block)
    for (Index k = block * kBlock; k < end_of(block) && block_bounds_[block] < within; k += kLanes)
      for_each_bit(lanes_below(load(&bounds_[k]), splat(within)),
                   [&](int lane) { measure(k + lane); });
  return near;
}

Neighbour LiveSummaries::nearest_outside(Index cluster, Items others) {
  std::vector<double> births;
  for (const Index other : others) births.push_back(std::exchange(births_[slots_[other]], kNaN));
  const Neighbour near = nearest(cluster);
  for (Index k = 0; k < others.size(); ++k) births_[slots_[others[k]]] = births[k];
  return near;
}

void LiveSummaries::merge(Index a, Index b, double distance) {
  summaries_.merge(a, b, distance);
  const Index slot = slots_[b];
  products_.replace(slot, summaries_.points()[b], query_.data());
  births_[slot] = ++step_;
  traits_[slot] = summaries_.traits()[b];
  retire(a);
}

void LiveSummaries::retire(Index cluster) {
  const Index gap = slots_[cluster], last = clusters_.size() - 1, moved = clusters_[last];
  products_.replace(gap, summaries_.points()[moved], query_.data());
  slots_[moved] = gap, clusters_[gap] = moved;
  births_[gap] = births_[last], traits_[gap] = traits_[last];
  births_[last] = kNaN;
  clusters_.pop_back();
  team_.set_progress(1 - double(last) * last / slots_.size() / slots_.size());
}

}  // namespace fastmva
