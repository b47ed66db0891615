#include "hierarchy/linkage/live_matrix.h"

#include "hierarchy/argmin.h"

namespace fastmva {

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
      clusters_(index_range(0, count_)),
      unmerged_(clusters_),
      slot_births_(count_),
      sizes_(sizes),
      room_(spare),
      room_end_(spare + spare_size),
      allowance_(max(allowance, 8 * kFewestRows * count_)) {
  std::copy(clusters_.begin(), clusters_.end(), slots_.begin());
  slot_births_.resize(count_ + kScanStep, kInfinity);
  sizes_.resize(count_ + kScanStep, 1);
}

Neighbour LiveMatrix::nearest(Index cluster) {
  double* row = current_row(cluster);
  row[slot(cluster)] = kInfinity;
  return scan(row, kInfinity);
}

Neighbour LiveMatrix::nearest_older(Index cluster) {
  if (births_[cluster] > 0) return scan(rearranged_row(cluster), births_[cluster]);
  // The source holds these entries side by side.
  const auto later = std::upper_bound(unmerged_.begin(), unmerged_.end(), cluster);
  const Items others = Items(unmerged_).slice(later - unmerged_.begin(), width());
  double* row = new_row();
  read_row(source_, cluster, others, row, tiles_, job_.team);
  std::fill(row + others.size(), row + round_up(others.size(), kScanStep), kInfinity);
  const Neighbour near = argmin(0, others.size(), [&](Index k) { return load(row + k); });
  unused_rows_.push_back(row);
  return {near.distance, near.item == kNone ? kNone : others[near.item]};
}

Neighbour LiveMatrix::scan(const double* row, double born_before) const {
  const double* births = slot_births_.data();
  const Neighbour near = argmin(0, width(), [&](Index k) {
    return select(load(births + k) < born_before, load(row + k), splat(kInfinity));
  });
  return {near.distance, near.item == kNone ? kNone : clusters_[near.item]};
}

void LiveMatrix::merge(Index a, Index b, double distance) {
  const double *row_a = current_row(a), *sizes = sizes_.data();
  double* row_b = current_row(b);
  const Index slots = width();
  job_.rule.with_update(sizes[slot(a)], sizes[slot(b)], distance, [&](auto update) {
    for (Index k = 0; k < slots; k += kLanes)
      store(row_b + k, update(load(row_a + k), load(row_b + k), load(sizes + k)));
  });
  sizes_[slot(b)] += sizes[slot(a)];
  forget(b);
  by_age_.push_back(static_cast<std::int32_t>(b));
  slot_births_[slot(b)] = rows_[b].as_of = births_[b] = ++step_;
  retire(a);
}

void LiveMatrix::retire(Index cluster, double) {
  forget(cluster);
  if (double* row = std::exchange(rows_[cluster].values, nullptr)) unused_rows_.push_back(row);
  births_[cluster] = kGone;
  slot_births_[slot(cluster)] = kInfinity;
  job_.team.set_progress(1 - double(live_) * live_ / count_ / count_);
  if (--live_ < width() - max<Index>(width() / 8, 32)) close_gaps();
}

void LiveMatrix::set_aside(Index cluster) {
  if (births_[cluster] == 0 && rows_[cluster].values)
    unused_rows_.push_back(std::exchange(rows_[cluster].values, nullptr));
}

// Takes a cluster off the list that it is on. An unmerged one hands its slots to a neighbour,
// whose entry is fetched anyway.
void LiveMatrix::forget(Index cluster) {
  if (births_[cluster] > 0) {
    const auto is_older = [&](Index other) { return births_[other] < births_[cluster]; };
    by_age_.erase(std::partition_point(by_age_.begin(), by_age_.end(), is_older));
    return;
  }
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
  std::fill_n(&slot_births_[kept], kScanStep, kInfinity);
}

double* LiveMatrix::rearranged_row(Index cluster) {
  Row& row = rows_[cluster];
  if (row.layout != layout_) {
    const std::int32_t* old_slots = &slots_[row.layout * count_];
    for (Index k = 0; k < width(); ++k) row.values[k] = row.values[old_slots[clusters_[k]]];
    row.layout = layout_;
  }
  return row.values;
}

double* LiveMatrix::current_row(Index cluster) {
  Row& row = rows_[cluster];
  if (!row.values) {
    row = {new_row(), layout_, 0};
    read_row(source_, cluster, unmerged_, row.values, tiles_, job_.team);
  }
  double* values = rearranged_row(cluster);
  const auto is_known = [&](Index other) { return births_[other] <= row.as_of; };
  const Index known =
      std::partition_point(by_age_.begin(), by_age_.end(), is_known) - by_age_.begin();
  const Index newer = by_age_.size() - known;
  job_.team.run_ranges(newer, 256, 8.0 * newer, [&](Index k, Index last, int) {
    for (; k < last; ++k) {
      const Index other = by_age_[known + k];
      values[slot(other)] = rows_[other].values[slot(cluster, rows_[other].layout)];
    }
  });
  row.as_of = step_;
  return values;
}

// Layouts only narrow, so any row that was given up is long enough.
double* LiveMatrix::new_row() {
  if (!unused_rows_.empty()) {
    double* row = unused_rows_.back();
    unused_rows_.pop_back();
    return row;
  }
  // An odd number of cache lines, so that a column spreads over the cache's sets.
  const Index length = round_up(width(), max<Index>(kScanStep, 16)) + 8;
  if (room_end_ - room_ < length) {
    const double wanted = std::min({8.0 * length * (live_ / 4 + 2), 8e6, allowance_ - bytes_});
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
