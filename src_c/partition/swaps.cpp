#include "partition/swaps.h"

#include "distance/entry_check.h"

namespace fastmva::partitioning {

namespace {

// Items are shared among threads in parts that dwarf the cost of adding their changes together.
constexpr Index kLeastPart = 512, kItemsPerMedoid = 16;

}  // namespace

SwapSearch::SwapSearch(const Source& source, const Medoids& medoids, Crew crew)
    : source_(source),
      medoids_(medoids),
      crew_(crew),
      everyone_(index_range(0, source.size())),
      k_(medoids.items().size()),
      part_size_(round_up(max(kLeastPart, kItemsPerMedoid * k_), kBatch)),
      parts_(divide_up(source.size(), part_size_)),
      changes_(parts_ * (k_ + 1) * kBatch),
      scratch_(crew.size()),
      least_changes_(source.size()) {}

// square_of(items, scratch) gives the distances from a batch of items to the candidates.
template <class SquareOf>
Swap SwapSearch::weigh(Items candidates, double cycles, SquareOf square_of) {
  const Index size = source_.size(), length = (k_ + 1) * kBatch;
  crew_.run(parts_, cycles * kBatch * size, [&](Index part, int member) {
    double* changes = &changes_[part * length];
    std::fill_n(changes, length, 0.0);
    for (Index top = part * part_size_; top < min(size, (part + 1) * part_size_); top += kBatch) {
      const Items items = batch_from(top);
      add_changes(items, square_of(items, scratch_[member]), changes);
    }
  });

  double* const changes = changes_.data();
  for (Index part = 1; part < parts_; ++part)
    for (Index c = 0; c < length; c += kLanes)
      store(changes + c, load(changes + c) + load(changes + part * length + c));
  Swap best{0, 0, 0};
  for (Index c = 0; c < candidates.size(); ++c) {
    Index cluster = 0;
    for (Index j = 1; j < k_; ++j)
      if (changes[j * kBatch + c] < changes[cluster * kBatch + c]) cluster = j;
    const double change = changes[cluster * kBatch + c] + changes[k_ * kBatch + c];
    least_changes_[candidates[c]] = change < kInfinity ? change : kInfinity;
    if (change < best.change && !medoids_.includes(candidates[c]))
      best = {change, cluster, candidates[c]};
  }
  return best;
}

Swap SwapSearch::best_in(Index batch, bool checks_entries) {
  const Items candidates = batch_from(batch * kBatch);
  return weigh(candidates, source_.cycles(), [&](Items items, Scratch& scratch) {
    read_square(items, candidates, scratch);
    if (checks_entries && items[0] <= candidates[0]) {
      EntryCheck check;
      check.add(scratch.square.data(), items.size() * kBatch);
      check.verdict();
    }
    if (source_.is_computed()) crew_.checkpoint();
    return scratch.square.data();
  });
}

void SwapSearch::draw_up_shortlist(Index batches) {
  const Index size = source_.size(), count = batches * kBatch;
  for (const Index medoid : medoids_.items()) least_changes_[medoid] = -kInfinity;
  shortlist_ = everyone_;
  std::partial_sort(shortlist_.begin(), shortlist_.begin() + count, shortlist_.end(),
                    [&](Index a, Index b) {
                      return std::pair(least_changes_[a], a) < std::pair(least_changes_[b], b);
                    });
  shortlist_.resize(count);
  std::sort(shortlist_.begin(), shortlist_.end());

  double* const stored = shortlisted_.reserve(count * size);
  crew_.run(count / kLanes, (10 + source_.cycles()) * count * size, [&](Index group, int member) {
    const Index first = group * kLanes;
    std::vector<double> rows(kLanes * size);
    for (int lane = 0; lane < kLanes; ++lane, crew_.checkpoint()) {
      const Index item = shortlist_[first + lane];
      source_.read_row(item, everyone_, &rows[lane * size], scratch_[member].tile);
      rows[lane * size + item] = 0;
    }
    double* const out = stored + first / kBatch * kBatch * size + first % kBatch;
    for (Index i = 0; i < size; ++i)
      store(out + i * kBatch, lanewise<Vec>([&](int lane) { return rows[lane * size + i]; }));
  });
}

Swap SwapSearch::best_shortlisted(Index batch) {
  const double* stored = &shortlisted_[batch * kBatch * source_.size()];
  return weigh(Items(shortlist_).slice(batch * kBatch, (batch + 1) * kBatch), 0.5,
               [&](Items items, Scratch&) { return stored + items[0] * kBatch; });
}

// One row for each item and one column for each candidate, padded with zeros.
void SwapSearch::read_square(Items items, Items candidates, Scratch& scratch) const {
  const Index top = items[0], left = candidates[0];
  const Index height = items.size(), width = candidates.size();
  double* square = scratch.square.data();
  Tile& tile = scratch.tile;
  if (top > left && !source_.is_computed()) {
    // Only the mirror image is stored. These candidates are not the last, so they are a whole
    // batch.
    source_.read(candidates, top, top + height, tile);
    for (Index c = 0; c < kBatch; c += kLanes)
      for (Index r = 0; r < height; r += kLanes) {
        Vec block[kLanes];
        FASTMVA_UNROLL
        for (int k = 0; k < kLanes; ++k)
          block[k] = load_first(tile.row(c + k) + top + r, height - r);
        transpose(block);
        FASTMVA_UNROLL
        for (int k = 0; k < kLanes; ++k) store(square + (r + k) * kBatch + c, block[k]);
      }
    return;
  }
  source_.read(items, left, left + width, tile);
  if (top == left || width < kBatch) std::fill_n(square, height * kBatch, 0.0);
  for (Index r = 0; r < height; ++r) {
    const double* row = tile.row(r) + left;
    if (top == left) {
      for (Index c = r + 1; c < width; ++c)
        square[r * kBatch + c] = square[c * kBatch + r] = row[c];
    } else {
      for (Index c = 0; c < width; c += kLanes)
        store(square + r * kBatch + c, load_first(row + c, width - c));
    }
  }
}

void SwapSearch::add_changes(Items items, const double* square, double* changes) const {
  constexpr int kVectors = 8;
  const Medoids::Neighbours* neighbours = &medoids_.neighbours()[items[0]];
  for (Index left = 0; left < kBatch; left += kVectors * kLanes) {
    Vec shared[kVectors] = {};
    for (Index r = 0; r < items.size(); ++r) {
      const Medoids::Neighbours its = neighbours[r];
      const Vec gap = splat(its.second_distance - its.distance);
      double* own = changes + its.nearest * kBatch + left;
      FASTMVA_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        const Vec excess = load(square + r * kBatch + left + v * kLanes) - its.distance;
        shared[v] += min(excess, Vec{});
        store(own + v * kLanes, load(own + v * kLanes) + min(max(excess, Vec{}), gap));
      }
    }
    double* totals = changes + k_ * kBatch + left;
    FASTMVA_UNROLL
    for (int v = 0; v < kVectors; ++v)
      store(totals + v * kLanes, load(totals + v * kLanes) + shared[v]);
  }
}

}  // namespace fastmva::partitioning
