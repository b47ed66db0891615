#include "ordination/scaling/disparities.h"

#include "ordination/scaling/stress.h"

namespace fastmva::scaling {

namespace {

constexpr int kUndampedRounds = 12, kMostRounds = 200;
constexpr double kSettled = 1e-11;
constexpr Index kLongestTie = Ranking::kLongestShortTie;

// Lanes past the end have no weight.
FASTMVA_INLINE Vec load_weights(const double* weights, Index k, Index count) {
  if (weights) return load_first(weights + k, count - k);
  const Vec lanes = lane_numbers<Vec>();
  return k + kLanes <= count ? splat(1.0) : select(lanes < double(count - k), splat(1.0), Vec{});
}

// Counting how many lie below each takes no branches, which are what a short sort costs.
void sort_tie(double* distances, double* weights, Index count) {
  std::int64_t ranks[kLongestTie];
  double old_distances[kLongestTie], old_weights[kLongestTie];
  for (Index k = 0; k < count; k += kLanes) {
    const Vec some = load_first(distances + k, count - k);
    IntVec below{};
    for (Index other = 0; other < count; ++other) below -= splat(distances[other]) < some;
    store(ranks + k, below);
    store(old_distances + k, some);
    if (weights) store(old_weights + k, load_first(weights + k, count - k));
  }
  std::uint8_t equals[kLongestTie] = {};
  for (Index k = 0; k < count; ++k) {
    const Index place = ranks[k] + equals[ranks[k]]++;
    distances[place] = old_distances[k];
    if (weights) weights[place] = old_weights[k];
  }
}

void average_tie(double* distances, const double* weights, Index count) {
  double sum = 0, total = 0;
  for (Index k = 0; k < count; ++k) {
    const double weight = weights ? weights[k] : 1;
    sum += weight * distances[k], total += weight;
  }
  std::fill_n(distances, count, sum / total);
}

void clip(const double* from, Index count, double lower, double upper, double* to) {
  for (Index k = 0; k < count; k += kLanes)
    store_first(to + k, count - k,
                min(max(load_first(from + k, count - k), splat(lower)), splat(upper)));
}

}  // namespace

Disparities::Disparities(const Ranking& ranking, Regression regression, const Crew& crew)
    : ranking_(ranking),
      is_primary_(regression == Regression::kPrimaryTies),
      crew_(crew),
      tied_distances_(is_primary_ && !ranking.long_ties.empty() ? ranking.pairs.size() : 0),
      workspaces_(crew.size()),
      summaries_(ranking.runs.size()),
      ranges_(ranking.parts),
      parts_(ranking.parts) {}

void Disparities::forget_ranges() { has_ranges_ = false; }

double* Disparities::room_for(const Run& run, int member) {
  return is_primary_ && run.in_long_tie ? tied_distances_.data() + run.first
                                        : workspaces_[member].distances;
}

void Disparities::take(Index which, int member) {
  const Run& run = ranking_.runs[which];
  const double *distances = room_for(run, member), *weights = ranking_.weights_of(run);
  Vec squares{}, sum{}, total{}, least = splat(kInfinity), most{};
  for (Index k = 0; k < run.size; k += kLanes) {
    const Vec distance = load_first(distances + k, run.size - k, distances[0]);
    const Vec weight = load_weights(weights, k, run.size);
    squares = multiply_add(weight * distance, distance, squares);
    sum += weight * distance, total += weight;
    least = min(least, distance), most = max(most, distance);
  }
  const Tail all{sum_of(sum), sum_of(total)};
  summaries_[which] = {sum_of(squares), sum_of(squares), min_of(least), max_of(most), all, {}};
  if (!run.in_long_tie) pool_run(run, workspaces_[member]);
}

void Disparities::pool_run(const Run& run, Workspace& space) {
  const double* weights = ranking_.weights_of(run);
  if (weights && !run.ties.empty()) {
    std::copy_n(weights, run.size, space.weights);
    weights = space.weights;
  }
  for (const auto [first, last] : run.ties) {
    double* const tied_weights = weights ? space.weights + first : nullptr;
    is_primary_ ? sort_tie(space.distances + first, tied_weights, last - first)
                : average_tie(space.distances + first, tied_weights, last - first);
  }
  BlockStack stack(space.levels, space.block_weights, space.ends);
  stack.append(space.distances, weights, run.size);
  std::vector<Block>& blocks = parts_[run.part].blocks;
  blocks.resize(stack.size());
  for (Index k = 0; k < stack.size(); ++k) {
    blocks[k] = stack[k];
    blocks[k].end += run.first;
  }
}

double Disparities::fit() {
  open_ranges();
  for (int round = 0; round < kMostRounds; ++round) {
    if (is_primary_) find_tails();
    Part::join(parts_);
    // Newton's method can cycle; a half step now and then breaks that.
    if (!is_primary_ || !move_ranges(round >= kUndampedRounds && round % 2 ? 0.5 : 1)) break;
  }
  double squares = 0, residuals = 0;
  for (const Summary& run : summaries_) squares += run.squares, residuals += run.pooled_squares;
  for (const Part& part : parts_)
    part.for_each_joined([&](const Block& b) { residuals -= b.weight * b.level * b.level; });
  return residuals / squares;
}

// Each long tie starts as one block, and its first range is that block's level.
void Disparities::open_ranges() {
  for (const Ranking::LongTie& tie : ranking_.long_ties) {
    pool_tails(tie);
    Range& range = ranges_[tie.part];
    if (!has_ranges_) range.lower = range.upper = parts_[tie.part].blocks[0].level;
    range.least = kInfinity, range.most = 0, range.is_stale = true;
    for (Index run = tie.first_run; run < tie.last_run; ++run) {
      range.least = min(range.least, summaries_[run].least);
      range.most = max(range.most, summaries_[run].most);
    }
  }
  has_ranges_ = true;
}

void Disparities::find_tails() {
  if (ranking_.long_ties.empty()) return;
  const Index runs = ranking_.runs.size(), slices = count_slices(ranking_.pairs.size());
  crew_.run(slices, ranking_.pairs.size(), [&](Index slice, int) {
    for (Index which = runs * slice / slices; which < runs * (slice + 1) / slices; ++which) {
      const Run& run = ranking_.runs[which];
      const Range& range = ranges_[run.part];
      if (!run.in_long_tie || !range.is_stale) continue;
      // The tails hold the extreme distances at least, so that the regression sees the whole tie.
      const double lower = max(range.lower, range.least), upper = min(range.upper, range.most);
      const double *distances = room_for(run, 0), *weights = ranking_.weights_of(run);
      Vec low_sum{}, low_weight{}, high_sum{}, high_weight{}, squares{};
      for (Index k = 0; k < run.size; k += kLanes) {
        const Vec distance = load_first(distances + k, run.size - k);
        const Vec weight = load_weights(weights, k, run.size);
        const Vec low = select(distance <= lower, weight, Vec{});
        const Vec high = select(distance >= upper, weight - low, Vec{});
        low_sum = multiply_add(low, distance, low_sum), low_weight += low;
        high_sum = multiply_add(high, distance, high_sum), high_weight += high;
        squares = multiply_add(low + high, distance * distance, squares);
      }
      summaries_[which].low = {sum_of(low_sum), sum_of(low_weight)};
      summaries_[which].high = {sum_of(high_sum), sum_of(high_weight)};
      summaries_[which].pooled_squares = sum_of(squares);
    }
  });
  for (const Ranking::LongTie& tie : ranking_.long_ties)
    if (ranges_[tie.part].is_stale) pool_tails(tie);
}

// A long tie's blocks need ends only to tell them apart.
void Disparities::pool_tails(const Ranking::LongTie& tie) {
  std::vector<Block>& blocks = parts_[tie.part].blocks;
  blocks.clear();
  Index end = ranking_.runs[tie.first_run].first;
  for (const auto side : {&Summary::low, &Summary::high}) {
    Tail tail{};
    for (Index run = tie.first_run; run < tie.last_run; ++run)
      tail.sum += (summaries_[run].*side).sum, tail.weight += (summaries_[run].*side).weight;
    if (blocks.empty() || tail.weight > 0)
      blocks.push_back({tail.sum / tail.weight, tail.weight, ++end});
  }
}

// Returns whether any moved.
bool Disparities::move_ranges(double share) {
  bool any = false;
  for (const Ranking::LongTie& tie : ranking_.long_ties) {
    Range& range = ranges_[tie.part];
    const double lower = parts_[tie.part].lowest(), upper = parts_[tie.part].highest();
    range.is_stale =
        std::abs(lower - range.lower) + std::abs(upper - range.upper) > kSettled * upper;
    if (!range.is_stale) continue;
    range.lower = share * lower + (1 - share) * range.lower;
    range.upper = share * upper + (1 - share) * range.upper;
    any = true;
  }
  return any;
}

void Disparities::write(const Run& run, const double* distances, double* disparities) const {
  const Part& part = parts_[run.part];
  if (run.in_long_tie) return clip(distances, run.size, part.lowest(), part.highest(), disparities);
  double* next = disparities;
  part.for_each_joined([&](const Block& block) {
    next = std::fill_n(next, disparities + (block.end - run.first) - next, block.level);
  });
  std::fill(next, disparities + run.size, part.highest());
  for (const auto [first, last] : run.ties) {
    const double lower = disparities[first], upper = is_primary_ ? disparities[last - 1] : lower;
    if (lower != disparities[last - 1])
      clip(distances + first, last - first, lower, upper, disparities + first);
  }
}

}  // namespace fastmva::scaling
