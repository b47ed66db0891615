#include "partition/bounds.h"

#include <numeric>

namespace fastmva::partitioning {

namespace {

constexpr Index kMostGroups = 32, kRowsAhead = 32;
// A group is about this many multiply-adds for a row: enough to repay its bound and its packing.
constexpr Index kGroupWork = 512;
// These outweigh the rounding of a few operations in float32.
constexpr float kUp = 1 + 0x1p-21f, kDown = 1 - 0x1p-21f;

Index choose_group_size(Index k, Index columns) {
  const Index ideal = max<Index>(kCentresAtOnce, kGroupWork / (columns + 8));
  const Index groups = std::clamp<Index>((k + ideal / 2) / ideal, 1, kMostGroups);
  return round_up(divide_up(k, groups), kCentresAtOnce);
}

// An order in which each centre is followed by the nearest that is left, so that runs are groups.
std::vector<Label> tour(const Clusters& clusters, Index columns, Index group_size, Crew crew) {
  std::vector<Label> order(clusters.count());
  std::iota(order.begin(), order.end(), 0);
  for (Index next = 1; next < clusters.count() && group_size < clusters.count(); ++next) {
    const double* last = clusters.centres()[order[next - 1]];
    std::pair nearest(kInfinity, next);
    for (Index s = next; s < clusters.count(); ++s)
      nearest =
          std::min(nearest, {squared_distance(last, clusters.centres()[order[s]], columns), s});
    std::swap(order[next], order[nearest.second]);
    crew.checkpoint();
  }
  return order;
}

}  // namespace

Bounds::Scratch::Scratch(const Points& points, Index groups)
    : panel(points.columns()),
      point(1, points.columns()),
      wanted((groups + 1) * points.block_size() / 64),
      list(points.block_size() + kPanelRows),
      winners(points.block_size()),
      runners_up(groups * points.block_size()) {}

Bounds::Bounds(const Points& points, const Clusters& clusters, Crew crew)
    : points_(points),
      clusters_(clusters),
      crew_(crew),
      group_size_(choose_group_size(clusters.count(), points.columns())),
      group_count_(divide_up(clusters.count(), group_size_)),
      stride_(points.block_size() + 16),  // spreads a row's bounds over the cache's sets
      centre_at_(tour(clusters, points.columns(), group_size_, crew)),
      screen_(points, round_up(clusters.count(), kCentresAtOnce)),
      discounts_(round_up(clusters.count(), kCentresAtOnce), 1),
      seen_(clusters.count(), points.columns()),
      centres_(clusters.count()),
      groups_(group_count_),
      bounds_(points.blocks() * (group_count_ + 1) * stride_),
      moves_(points.blocks()),
      doubts_(points.blocks()) {
  for (Index slot = 0; slot < clusters.count(); ++slot)
    centres_[centre_at_[slot]].group = Label(slot / group_size_);
  for (int member = 0; member < crew.size(); ++member) scratch_.emplace_back(points, group_count_);
}

const Moves& Bounds::assign(Label* labels) { return run(Pass::kAssign, labels), moves_; }

const std::vector<std::vector<Doubt>>& Bounds::find_doubts(Label* labels) {
  return run(Pass::kFindDoubts, labels), doubts_;
}

void Bounds::renew(Label* labels) { run(Pass::kRenew, labels); }

void Bounds::run(Pass pass, Label* labels) {
  follow_centres(pass);
  const Index words = points_.block_size() / 64;
  const double cycles = points_.size() * (3 + clusters_.count() * points_.columns() / 100.0);
  crew_.run(points_.blocks(), cycles, [&](Index block, int member) {
    Scratch& scratch = scratch_[member];
    // A list is padded to whole panels with copies of its last row.
    const auto padded = [&](Index count) {
      if (count > 0) std::fill_n(&scratch.list[count], kPanelRows, scratch.list[count - 1]);
      return count;
    };
    const auto list_wanted = [&](Index group) {
      std::int32_t* next = scratch.list.data();
      for (int word = 0; word < words; ++word)
        for_each_bit(scratch.wanted[group * words + word],
                     [&](int bit) { *next++ = 64 * word + bit; });
      return padded(next - scratch.list.data());
    };
    moves_[block].clear(), doubts_[block].clear();
    if (!has_bounds_ && pass == Pass::kAssign) moves_[block].reserve(points_.block_size());
    loosen(block, labels, scratch);
    Index count = 0;
    for (Index group = 0; group < group_count_; ++group) {
      count = list_wanted(group);
      if (group_count_ == 1 && pass == Pass::kAssign)
        count = padded(assign_clear_rows(block, count, labels, scratch));
      pass == Pass::kFindDoubts ? screen_group<true>(block, group, count, scratch)
                                : screen_group<false>(block, group, count, scratch);
      if (count * group_size_ * points_.columns() > 1e6) crew_.checkpoint();
    }
    if (group_count_ > 1) count = list_wanted(group_count_);
    for (Index m = 0; m < count; ++m) {
      settle(pass, block, scratch.list[m], labels, scratch);
      if (m % 64 == 63 && group_count_ == kMostGroups) crew_.checkpoint();
    }
  });
  has_bounds_ = true;
}

void Bounds::follow_centres(Pass pass) {
  std::fill(groups_.begin(), groups_.end(), Group{kDown, 0});
  for (Index slot = 0; slot < clusters_.count(); ++slot) {
    const Label j = centre_at_[slot];
    float own_factor = 1, discount = 1;
    if (pass == Pass::kFindDoubts) {
      const double share = points_.heaviest() / clusters_.weight(j);
      own_factor = share < 0.99 ? float(1 / std::sqrt(1 - share)) * kUp : float(kInfinity);
      discount = share < 0x1p20 ? float(1 / (1 + share)) * kDown : 0;
    }
    const double* position = clusters_.centres()[j];
    float moved = 0;
    if (!has_bounds_ || !std::equal(position, position + points_.columns(), seen_[j])) {
      moved = float(screen_distance(position, seen_[j]));
      std::copy_n(position, seen_.width(), seen_[j]);
      screen_.place(slot, position);
    }
    Centre& centre = centres_[j];
    centre.growth = own_factor / centre.own_factor * kUp;
    centre.drift = moved * own_factor * kUp;
    centre.own_factor = own_factor;
    Group& group = groups_[centre.group];
    group.shrinkage = min(std::sqrt(discount / discounts_[slot]) * kDown, group.shrinkage);
    group.drift = max(moved, group.drift);
    discounts_[slot] = discount;
  }
}

// Allows for the centres' moves, and marks the rows and groups whose bounds now overlap.
void Bounds::loosen(Index block, const Label* labels, Scratch& scratch) {
  const Index first = points_.block_start(block), count = points_.block_start(block + 1) - first;
  const Index words = points_.block_size() / 64;
  const Centre* centres = centres_.data();
  float* uppers = upper(block);
  labels += first;
  if (has_bounds_) {
    for (Index i = 0; i < count; ++i)
      uppers[i] = uppers[i] * centres[labels[i]].growth + centres[labels[i]].drift;
  } else {
    std::fill(lower(block, 0), uppers + stride_, 0.f);
  }
  for (Index word = 0; word < words; ++word) {
    const Index left = std::clamp<Index>(count - 64 * word, 0, 64);
    const std::uint64_t in_range = left ? ~std::uint64_t{0} >> (64 - left) : 0;
    std::uint64_t any = 0;
    for (Index g = 0; g < group_count_; ++g) {
      const Group group = groups_[g];
      float* lowers = lower(block, g) + 64 * word;
      std::uint64_t safe = 0;
      FASTMVA_UNROLL
      for (int i = 0; i < 64; i += kPanelRows) {
        const Floats bound = max(load(lowers + i) * group.shrinkage - group.drift, Floats{});
        store(lowers + i, bound);
        safe |= std::uint64_t{lanes_below(load(uppers + 64 * word + i), bound)} << i;
      }
      any |= scratch.wanted[g * words + word] = ~safe & in_range;
    }
    scratch.wanted[group_count_ * words + word] = any;
    if (has_bounds_ && group_count_ > 1)
      for_each_bit(any, [&](int bit) {
        const Label own_group = centres[labels[64 * word + bit]].group;
        scratch.wanted[own_group * words + word] |= std::uint64_t{1} << bit;
      });
  }
  std::fill_n(scratch.winners.data(), count, ~std::uint64_t{0});
}

// The two least values in a group, for a panel of the `left` rows at these places in a block.
template <bool Discounted>
FASTMVA_INLINE Bounds::Screened Bounds::screen_panel(Index block, Index group,
                                                     const std::int32_t* places, Index left,
                                                     Panel& panel) const {
  const Index first = points_.block_start(block), first_slot = group * group_size_;
  const Index last_slot = min(first_slot + group_size_, clusters_.count());
  const float* all_norms = points_.screen_norms() + first;
  // The rows are scattered, and the processor cannot foresee which come next.
  for (Index m = kRowsAhead; m < min(left, kRowsAhead + kPanelRows); ++m)
    points_.prefetch_screen_row(first + places[m]);
  panel.pack(points_, [&](int lane) { return first + places[lane]; });
  const Floats norms = lanewise<Floats>([&](int lane) { return all_norms[places[lane]]; });
  Floats least = splat(kOutOfReach), second = least;
  Slots slots = splat(std::int32_t(first_slot));
  for (Index slot = first_slot; slot < last_slot; slot += kCentresAtOnce) {
    Floats values[kCentresAtOnce];
    screen_.measure(panel, norms, slot, values);
    FASTMVA_UNROLL
    for (int s = 0; s < kCentresAtOnce; ++s) {
      const Floats value = Discounted ? values[s] * discounts_[slot + s] : values[s];
      slots = select(value < least, splat(std::int32_t(slot + s)), slots);
      second = min(max(least, value), second);
      least = min(value, least);
    }
  }
  return {norms, max(least, Floats{}), sqrt(max(second, Floats{})) * kDown, slots};
}

// Screens the `count` rows in the list against a group, and notes what it finds for `settle`.
template <bool Discounted>
void Bounds::screen_group(Index block, Index group, Index count, Scratch& scratch) {
  float *lowers = lower(block, group),
        *runners_up = &scratch.runners_up[group * points_.block_size()];
  std::uint64_t* winners = scratch.winners.data();
  for (const std::int32_t* places = &scratch.list[0]; count > 0; count -= kPanelRows) {
    const Screened found = screen_panel<Discounted>(block, group, places, count, scratch.panel);
    const Floats nearest = sqrt(found.least) * kDown;
    const Slots bits = bit_cast<Slots>(found.least);
    for (int lane = 0; lane < kPanelRows; ++lane) {
      const Index place = *places++;
      lowers[place] = nearest[lane], runners_up[place] = found.next[lane];
      winners[place] = min(winners[place], std::uint64_t(bits[lane]) << 32 | found.slots[lane]);
    }
  }
}

// With one group, slots are labels and a panel has all there is to know, so most of the `count`
// rows in the list are settled a vector at a time. Returns how many are left in the list, still in
// doubt.
Index Bounds::assign_clear_rows(Index block, Index count, Label* labels, Scratch& scratch) {
  const Index first = points_.block_start(block);
  float *lowers = lower(block, 0), *uppers = upper(block), widest = 0;
  for (Index slot = 0; slot < clusters_.count(); ++slot) widest = max(widest, screen_.norm(slot));
  std::int32_t* const list = scratch.list.data();
  Index left = 0;
  for (Index at = 0; at < count; at += kPanelRows) {
    const std::int32_t* places = list + at;
    const Screened found = screen_panel<false>(block, 0, places, count - at, scratch.panel);
    const Floats error = (found.norms + widest) * (2 * screen_.error());
    const Floats limit = sqrt(found.least + error + 2 * kUnderflow) * kUp;
    const unsigned listed = (1u << min<Index>(count - at, kPanelRows)) - 1;
    const unsigned clear = lanes_below(limit, found.next) & listed;
    unsigned changed = 0;
    FASTMVA_UNROLL
    for (int lane = 0; lane < kPanelRows; ++lane) {
      const Index place = places[lane];
      lowers[place] = found.next[lane], uppers[place] = limit[lane];
      changed |= unsigned{labels[first + place] != found.slots[lane]} << lane;
    }
    for_each_bit(changed & clear, [&](int lane) {
      const Index row = first + places[lane];
      moves_[block].push_back({row, labels[row], found.slots[lane]});
      labels[row] = found.slots[lane];
    });
    for_each_bit(listed & ~clear, [&](int lane) { list[left++] = places[lane]; });
  }
  return left;
}

// Takes the screen's winner if the bounds prove it.
FASTMVA_INLINE void Bounds::settle(Pass pass, Index block, Index place, Label* labels,
                                   Scratch& scratch) {
  const Index row = block * points_.block_size() + place;
  const std::uint64_t winner = scratch.winners[place];
  const Index slot = min<Index>(winner & 0xffffffff, clusters_.count() - 1);
  const Label own = labels[row];
  Label best = centre_at_[slot];
  const Centre& centre = centres_[best];

  const float error = 2 * screen_.error() * (points_.screen_norms()[row] + screen_.norm(slot));
  const float squared = bit_cast<float>(std::uint32_t(winner >> 32)) / discounts_[slot] + error;
  const float limit = std::sqrt(squared + 2 * kUnderflow) * centre.own_factor * kUp;
  float& in_its_group = lower(block, centre.group)[place];
  const float with_winner =
      std::exchange(in_its_group, scratch.runners_up[centre.group * points_.block_size() + place]);
  Groups rivals = groups_within(limit, block, place);

  if (!rivals && (best == own || pass == Pass::kAssign)) {
    upper(block)[place] = limit;
  } else {
    in_its_group = with_winner;
    rivals |= Groups{1} << centre.group;
    if (pass == Pass::kFindDoubts) return doubts_[block].push_back({row, rivals});
    points_.read(row, scratch.point[0]);
    best = pass == Pass::kAssign ? nearest(scratch.point[0], rivals) : own;
    anchor(row, best, scratch.point[0]);
  }
  if (best != own) moves_[block].push_back({row, own, labels[row] = best});
}

FASTMVA_INLINE Groups Bounds::groups_within(float limit, Index block, Index place) const {
  Groups found = 0;
  const float* bound = lower(block, 0) + place;
  for (Index g = 0; g < group_count_; ++g) found |= Groups{!(limit < bound[g * stride_])} << g;
  return found;
}

Groups Bounds::rivals(Index row, Label label, double reach) const {
  const Index block = row / points_.block_size(), place = row % points_.block_size();
  const Groups found = groups_within(float(upper(block)[place] + 2 * reach) * kUp, block, place);
  return found ? found | Groups{1} << centres_[label].group : 0;
}

Label Bounds::nearest(const double* point, Groups groups) const {
  std::pair best(kInfinity, Label(clusters_.count() - 1));
  for_each_centre(groups, [&](Label j) {
    best = std::min(best, {squared_distance(point, clusters_.centres()[j], points_.columns()), j});
  });
  return best.second;
}

// Rounded up.
double Bounds::screen_distance(const double* a, const double* b) const {
  const double distance = std::sqrt(squared_distance(a, b, points_.columns()));
  return distance * points_.frame().screen_scale() * kUp + kUnderflow;
}

double Bounds::drift(Label j) const { return screen_distance(clusters_.centres()[j], seen_[j]); }

void Bounds::anchor(Index row, Label label, const double* point) {
  upper(row / points_.block_size())[row % points_.block_size()] =
      float(screen_distance(point, seen_[label]) * centres_[label].own_factor);
}

void Bounds::forget(Index row) {
  for (Index g = 0; g <= group_count_; ++g)
    lower(row / points_.block_size(), g)[row % points_.block_size()] = 0;
}

}  // namespace fastmva::partitioning
