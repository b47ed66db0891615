#include "hierarchy/linkage/live_matrix.h"

#include "hierarchy/linkage/closest_pair.h"
#include "hierarchy/linkage/in_order.h"

namespace fastmva {

namespace {
// Each step on a row goes through all its stages on this many slots, while they are in the cache.
constexpr Index kRange = 1024;
constexpr int kWord = 64;
}  // namespace

LiveMatrix::LiveMatrix(const Source& source, const std::vector<double>& sizes, Job& job,
                       double allowance, double* spare, Index spare_size)
    : source_(source),
      job_(job),
      tiles_(job.team),
      count_(source.size()),
      live_(count_),
      rows_(count_),
      births_(count_),
      slots_(count_),
      floors_(count_ + kScanStep),
      clusters_(index_range(0, count_)),
      unmerged_(clusters_),
      slot_births_(count_),
      sizes_(sizes),
      room_(spare),
      room_end_(spare + spare_size),
      allowance_(max(allowance, 8 * kFewestRows * count_)) {
  std::copy(clusters_.begin(), clusters_.end(), slots_.begin());
  slot_births_.resize(count_ + kWord, kInfinity);
  sizes_.resize(count_ + kScanStep, 1);
}

// Calls prepare(first, last, tile) on each range of slots, and then finds the least of `row`.
template <class Prepare>
Neighbour LiveMatrix::scan(const double* row, double born_before, double cycles, Prepare prepare) {
  const double* births = slot_births_.data();
  nearest_in_range_.resize(divide_up(width(), kRange));
  job_.team.run_ranges(width(), kRange, cycles, [&](Index first, Index last, int worker) {
    prepare(first, last, tiles_[worker]);
    nearest_in_range_[first / kRange] = argmin(first, last, [&](Index k) {
      return select(load(births + k) < born_before, load(row + k), splat(kInfinity));
    });
  });
  Neighbour near{kInfinity, kNone};
  for (const Neighbour& found : nearest_in_range_)
    if (found.distance < near.distance) near = {found.distance, clusters_[found.item]};
  return near;
}

Neighbour LiveMatrix::nearest(Index cluster) {
  if (births_[cluster] == step_ && step_ > 0 && nearest_to_newest_.item != kNone &&
      is_live(nearest_to_newest_.item))
    return nearest_to_newest_;
  return renew_row(cluster);
}

// Returns the nearest cluster in it.
Neighbour LiveMatrix::renew_row(Index cluster) {
  const Update update = begin_update(cluster);
  const Neighbour near =
      scan(update.values, kInfinity, cycles(update),
           [&](Index first, Index last, Tile& tile) { apply(update, first, last, tile); });
  end_update(update);
  return near;
}

Neighbour LiveMatrix::nearest_older(Index cluster) {
  if (births_[cluster] == step_ && step_ > 0) return nearest_to_newest_;
  if (has_row(cluster)) {
    Update update = begin_update(cluster);
    const std::int32_t as_of = std::exchange(update.old.as_of, step_);  // younger ones do not count
    const Neighbour near =
        scan(update.values, max(births_[cluster], 1), cycles(update),
             [&](Index first, Index last, Tile& tile) { apply(update, first, last, tile); });
    end_update(update);
    rows_[cluster].as_of = as_of;
    return near;
  }
  return nearest_after(source_, cluster, floors_.data(), tiles_[0]);
}

Neighbour LiveMatrix::nearest_outside(Index cluster, Items others) {
  renew_row(cluster);
  for (const Index other : others) slot_births_[slot(other)] = kInfinity;
  const Neighbour near =
      scan(rows_[cluster].values, kInfinity, width() / 8.0, [](Index, Index, Tile&) {});
  for (const Index other : others) slot_births_[slot(other)] = births_[other];
  set_aside(cluster);
  return near;
}

double LiveMatrix::distance(Index a, Index b) {
  if (births_[a] != births_[b]) return births_[a] > births_[b] ? entry(a, b) : entry(b, a);
  double given;
  source_.read_pairs({&a, 1}, {&b, 1}, &given, tiles_[0]);
  return given;
}

void LiveMatrix::merge(Index a, Index b, double distance) {
  const Update x = begin_update(a), y = begin_update(b);
  const double *sizes = sizes_.data(), work = cycles(x) + cycles(y);
  const double size_a = sizes[slot(a)], size_b = sizes[slot(b)];
  // Hidden from the scan, and from each other: one row is not to be read while it is written.
  slot_births_[slot(a)] = slot_births_[slot(b)] = kInfinity;
  nearest_to_newest_ = scan(y.values, kInfinity, work, [&](Index first, Index last, Tile& tile) {
    apply(x, first, last, tile);
    apply(y, first, last, tile);
    job_.rule.with_update(size_a, size_b, distance,
                          [&, to = y.values, from = x.values](auto update) {
                            for (Index k = first; k < last; k += kLanes)
                              store(to + k, update(load(from + k), load(to + k), load(sizes + k)));
                          });
  });
  end_update(x), end_update(y);
  sizes_[slot(b)] = size_a + size_b;
  forget(b);
  ++merged_;
  born_at_.push_back(b);
  slot_births_[slot(b)] = rows_[b].as_of = births_[b] = ++step_;
  retire(a);
}

void LiveMatrix::retire(Index cluster) {
  forget(cluster);
  if (double* row = std::exchange(rows_[cluster].values, nullptr)) unused_rows_.push_back(row);
  births_[cluster] = kGone;
  slot_births_[slot(cluster)] = kInfinity;
  job_.team.set_progress(1 - double(live_) * live_ / count_ / count_);
  if (--live_ < width() - max<Index>(width() / 5, 64)) close_gaps();
}

void LiveMatrix::set_aside(Index cluster) {
  if (births_[cluster] == 0 && rows_[cluster].values)
    unused_rows_.push_back(std::exchange(rows_[cluster], Row{}).values);
}

Index LiveMatrix::rows_to_spare() const {
  const Index held = std::count_if(clusters_.begin(), clusters_.end(),
                                   [&](Index cluster) { return has_row(cluster); });
  const double room =
      min((allowance_ - bytes_) / 8 + (room_end_ - room_), double(count_) * row_length());
  return held - merged_ + unused_rows_.size() + static_cast<Index>(room / row_length());
}

void LiveMatrix::keep_unmerged_rows(Items wanted) {
  for (const Index cluster : clusters_)
    if (!std::binary_search(wanted.begin(), wanted.end(), cluster)) set_aside(cluster);
  std::vector<Index> missing;
  std::vector<double*> rows;
  for (const Index cluster : wanted) {
    if (has_row(cluster)) continue;
    rows_[cluster] = {new_row(), layout_, 0};
    missing.push_back(cluster), rows.push_back(rows_[cluster].values);
  }
  read_rows_in_order(source_, missing, unmerged_, rows.data(), job_.team);
}

// An unmerged cluster hands its slots to a neighbour, whose entry is fetched anyway.
void LiveMatrix::forget(Index cluster) {
  if (births_[cluster] > 0) return void(--merged_);
  floors_[cluster] = kInfinity;
  Index first = slot(cluster), last = first;
  while (first > 0 && unmerged_[first - 1] == cluster) --first;
  while (last < width() && unmerged_[last] == cluster) ++last;
  const Index heir = first > 0 ? unmerged_[first - 1] : last < width() ? unmerged_[last] : cluster;
  std::fill(unmerged_.begin() + first, unmerged_.begin() + last, heir);
}

// Starts a new layout. Rows move into it when they are next used.
void LiveMatrix::close_gaps() {
  slots_.resize((++layout_ + 1) * count_);
  Index kept = 0;
  for (Index old = 0; old < width(); ++old) {
    if (slot_births_[old] == kInfinity) continue;
    slots_[layout_ * count_ + clusters_[old]] = static_cast<std::int32_t>(kept);
    clusters_[kept] = clusters_[old], unmerged_[kept] = unmerged_[old];
    slot_births_[kept] = slot_births_[old], sizes_[kept++] = sizes_[old];
  }
  clusters_.resize(kept), unmerged_.resize(kept);
  std::fill_n(&slot_births_[kept], kWord, kInfinity);
}

LiveMatrix::Update LiveMatrix::begin_update(Index cluster) {
  const Row& row = rows_[cluster];
  return {cluster, row, row.values && row.layout == layout_ ? row.values : new_row()};
}

double LiveMatrix::cycles(const Update& update) const {
  const double from_source = update.old.values ? 0 : (live_ - merged_) * source_.cycles_in_row();
  const double from_younger = min<Index>(merged_, step_ - update.old.as_of);
  return width() / 8.0 + from_source + from_younger * (count_ > kCachedItems ? 10 : 2);
}

// Visits the slots in a range whose clusters are live, and were born after a step.
template <class Visit>
FASTMVA_INLINE void LiveMatrix::for_each_younger(Index step, Index first, Index last,
                                                 Visit visit) const {
  if (step_ - step < 8) {
    for (++step; step <= step_; ++step) {
      const Index cluster = born_at_[step];
      if (births_[cluster] != step) continue;
      const Index k = slot(cluster);
      if (first <= k && k < last && slot_births_[k] == step) visit(k);
    }
    return;
  }
  const Vec then = splat(double(step)), never = splat(kInfinity);
  for (; first < last; first += kWord) {
    std::uint64_t younger = 0;
    FASTMVA_UNROLL
    for (int k = 0; k < kWord; k += kLanes) {
      const Vec births = load(&slot_births_[first + k]);
      younger |= std::uint64_t{lanes_below(then, births) & lanes_below(births, never)} << k;
    }
    for_each_bit(younger, [&](int k) { visit(first + k); });
  }
}

void LiveMatrix::apply(const Update& update, Index first, Index last, Tile& tile) const {
  const Row old = update.old;
  double* values = update.values;
  // The entries that younger rows hold are sent for first, and arrive while the source is read.
  const double* entries[kRange];
  std::int32_t places[kRange], younger = 0;
  for_each_younger(old.as_of, first, last,
                   [&, rows = rows_.data(), clusters = clusters_.data(),
                    slots = &slots_[update.cluster], count = count_](Index k) {
                     const Row& holder = rows[clusters[k]];
                     prefetch_far(entries[younger] = holder.values + slots[holder.layout * count]);
                     places[younger++] = static_cast<std::int32_t>(k);
                   });
  if (!old.values) {
    source_.read_row(update.cluster, Items(unmerged_).slice(first, last), values + first, tile);
  } else if (old.values != values) {
    const std::int32_t* old_slots = &slots_[old.layout * count_];
    for (Index k = first; k < last; ++k) values[k] = old.values[old_slots[clusters_[k]]];
  }

  for (Index m = 0; m < younger; ++m) values[places[m]] = *entries[m];
  if (const Index own = slot(update.cluster); first <= own && own < last) values[own] = kInfinity;
}

void LiveMatrix::end_update(const Update& update) {
  if (update.old.values && update.old.values != update.values)
    unused_rows_.push_back(update.old.values);
  rows_[update.cluster] = {update.values, layout_, step_};
}

// An odd number of cache lines, so that a column spreads over the cache's sets.
Index LiveMatrix::row_length() const { return round_up(width(), max<Index>(kScanStep, 16)) + 8; }

// Layouts only narrow, so any row that was given up is long enough.
double* LiveMatrix::new_row() {
  if (!unused_rows_.empty()) {
    double* row = unused_rows_.back();
    unused_rows_.pop_back();
    return row;
  }
  const Index length = row_length();
  if (room_end_ - room_ < length) {
    const double wanted =
        std::min({8.0 * length * (live_ / 4 + 2), 0x1p23 - 8 * length, allowance_ - bytes_});
    const Index size = round_up(static_cast<Index>(max(wanted, 8.0) / 8), length);
    job_.memory.take(8.0 * size);
    bytes_ += 8.0 * size;
    room_ = slabs_.emplace_back(size).data();
    room_end_ = room_ + size;
  }
  double* row = std::exchange(room_, room_ + length);
  std::fill(row + width(), row + length, 0.0);
  return row;
}

}  // namespace fastmva
