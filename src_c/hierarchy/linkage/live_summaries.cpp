#include "hierarchy/linkage/live_summaries.h"

#include "hierarchy/argmin.h"

namespace fastmva {

namespace {

constexpr Index kBlock = 512;
// Balls hold at least this many clusters on average, and are not worth having for a few.
constexpr Index kBallSize = 96, kFewestBalls = 10;
// Balls are given up once scans have read this many rows beyond such a share of each.
constexpr double kRowsOfCredit = 40, kShareWorthScanning = 0.7;

}  // namespace

LiveSummaries::LiveSummaries(Summaries& summaries, Team& team, bool takes_roots)
    : summaries_(summaries),
      team_(team),
      takes_roots_(takes_roots),
      live_(summaries.count()),
      slots_(index_range(0, live_)),
      runs_{{0, live_}},
      credit_(kRowsOfCredit * live_),
      clusters_(slots_),
      births_(live_),
      query_(summaries.columns() + kLanes) {
  lay_out();
}

// Groups the live clusters anew. Each ball's slots start a panel of the products.
void LiveSummaries::lay_out() {
  std::vector<Index> live;
  std::vector<Point> points;
  for (const auto [first, last] : runs_)
    live.insert(live.end(), &clusters_[0] + first, &clusters_[0] + last);
  for (const Index cluster : live) points.push_back(summaries_.points()[cluster]);
  const Index count = min(live_ / kBallSize, static_cast<Index>(2 * std::sqrt(live_)));
  auto groups = group_by_pivots(summaries_.points().with(points),
                                credit_ < 0 || count < kFewestBalls ? 1 : count, team_);

  const std::vector<double> old_births = std::exchange(births_, {});
  runs_.clear(), clusters_.clear(), owners_.clear(), traits_.clear(), points.clear();
  for (std::vector<Index>& group : groups) {
    const Index first = clusters_.size(), size = group.size();
    for (Index& member : group) member = live[member];
    for (Index k = 0; k < round_up(size, Tile::kAlignment); ++k) {
      const Index cluster = group[min(k, size - 1)];
      births_.push_back(k < size ? old_births[std::exchange(slots_[cluster], first + k)] : kNaN);
      clusters_.push_back(cluster), owners_.push_back(static_cast<std::int32_t>(runs_.size()));
      traits_.push_back(summaries_.traits()[cluster]);
      points.push_back(summaries_.points()[cluster]);
    }
    runs_.push_back({first, first + size});
    team_.checkpoint();
  }
  bounds_.assign(clusters_.size() + kScanStep, kInfinity);
  products_.emplace(summaries_.points(), summaries_.points().with(points), team_);
  balls_.reset();
  if (groups.size() > 1) balls_.emplace(summaries_, groups, team_);
  laid_out_ = live_;
}

// Its own ball comes first, which as a rule puts most of the others out of reach.
Neighbour LiveSummaries::scan(Index cluster, double born_by) {
  if (balls_ && (credit_ < 0 || live_ < laid_out_ / 3)) lay_out();
  const Index own = slots_[cluster];
  Search search{cluster, born_by, products_->shift(summaries_.points()[cluster], query_.data())};
  const double birth = std::exchange(births_[own], kNaN);
  add_blocks(runs_[owners_[own]]);
  scan_blocks(search);
  if (balls_) {
    balls_->for_each_within(query_.data(), search.norm, traits_[own], search.within,
                            [&](Index ball) {
                              if (ball != owners_[own]) add_blocks(runs_[ball]);
                            });
    scan_blocks(search);
    credit_ = min(credit_ + kShareWorthScanning * live_, kRowsOfCredit * live_);
  }
  births_[own] = birth;
  return search.near;
}

void LiveSummaries::add_blocks(Run run) {
  for (Index first = run.first; first < run.last; first += kBlock)
    blocks_.push_back({first, min(run.last, first + kBlock)});
}

void LiveSummaries::scan_blocks(Search& search) {
  const Index count = blocks_.size();
  if (!count) return;
  Index slots = 0;
  for (const auto [first, last] : blocks_) slots += round_up(last - first, Tile::kAlignment);
  credit_ -= slots;
  const Vec trait = splat(traits_[slots_[search.cluster]]);
  block_bounds_.resize(count);
  team_.run(count, slots * (1 + summaries_.columns() / 8.0), [&](Index block, int) {
    const auto [first, last] = blocks_[block];
    Vec least = splat(kInfinity);
    products_->read_row(query_.data(), search.norm, first, last, [&](Vec squared, Index k) {
      const Vec weighed = summaries_.weigh(squared, trait, load(&traits_[k]));
      const Vec bounds = select(load(&births_[k]) <= search.born_by, weighed, splat(kInfinity));
      store(&bounds_[k], bounds);
      least = min(least, bounds);
    });
    block_bounds_[block] = min_of(least);
  });

  // The lowest bound is measured first, and then whatever could still beat it.
  const auto lowest = std::min_element(block_bounds_.begin(), block_bounds_.end());
  if (*lowest < search.within) {
    const auto [first, last] = blocks_[lowest - block_bounds_.begin()];
    measure(search, argmin(first, last, [&](Index k) { return load(&bounds_[k]); }).item);
  }
  for (Index block = 0; block < count; ++block)
    for (Index k = blocks_[block].first;
         k < blocks_[block].last && block_bounds_[block] < search.within; k += kLanes)
      for_each_bit(lanes_below(load(&bounds_[k]), splat(search.within)),
                   [&](int lane) { measure(search, k + lane); });
  blocks_.clear();
}

void LiveSummaries::measure(Search& search, Index slot) {
  bounds_[slot] = kInfinity;
  const double found = distance(search.cluster, clusters_[slot]);
  if (!(found < search.near.distance)) return;
  search.near = {found, clusters_[slot]};
  search.within = takes_roots_ ? found * found + kLeastWholeSquare : found;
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
  Index kept = slots_[b], freed = slots_[a];
  if (balls_ && balls_->admit(b, owners_[freed], owners_[kept]) != owners_[kept])
    std::swap(kept, freed);
  put(b, kept, ++step_);
  vacate(freed);
}

void LiveSummaries::retire(Index cluster) { vacate(slots_[cluster]); }

void LiveSummaries::put(Index cluster, Index slot, double birth) {
  products_->replace(slot, summaries_.points()[cluster], query_.data());
  slots_[cluster] = slot, clusters_[slot] = cluster;
  births_[slot] = birth, traits_[slot] = summaries_.traits()[cluster];
}

void LiveSummaries::vacate(Index slot) {
  const Index last = --runs_[owners_[slot]].last;
  if (last != slot) put(clusters_[last], slot, births_[last]);
  births_[last] = kNaN, bounds_[last] = kInfinity;
  --live_;
  team_.set_progress(1 - double(live_) * live_ / slots_.size() / slots_.size());
}

}  // namespace fastmva
