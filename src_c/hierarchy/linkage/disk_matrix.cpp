#include "hierarchy/linkage/disk_matrix.h"

#include "hierarchy/linkage/closest_pair.h"
#include "hierarchy/linkage/live_matrix.h"

namespace fastmva {

namespace {

// The shares of the units whose rows are held: as a rule, at most, and as a budget's least.
constexpr double kUsualShare = 1.0 / 12, kMostShare = 1.0 / 3, kLeastShare = 1.0 / 100;
// A merge may move this many rows to a new layout.
constexpr Index kRowsInTransit = 2;

// Has the interfaces of closest_pair.h and conga_line.h.
class DiskMatrix {
 public:
  DiskMatrix(const Source& source, const Shortlists& shortlists, const Units& units, Job& job)
      : shortlists_(shortlists),
        live_(source, units.sizes, job, job.memory.room()),
        unmerged_(index_range(0, source.size())) {
    for (const double radius : shortlists.radii) latest_.push_back({radius, kNone});
  }

  Neighbour nearest_older(Index cluster) {
    have_rows(cluster, cluster);
    return latest_[cluster] = live_.nearest_older(cluster);
  }
  // Lines cannot be foreseen, so they look up columns.
  Neighbour nearest_outside(Index cluster, Items others) {
    if (!std::exchange(lays_lines_, true)) live_.keep_unmerged_rows({nullptr, 0});
    is_full_ = live_.is_full();
    return live_.nearest_outside(cluster, others);
  }
  double distance(Index a, Index b) { return live_.distance(a, b); }
  void merge(Index a, Index b, double distance) {
    if (!lays_lines_) have_rows(a, b);
    live_.merge(a, b, distance);
    ++merges_since_pass_;
  }
  bool is_full() const { return is_full_; }

 private:
  // When a unit's row will be needed, in the order of the queue: by distance, then by cluster.
  using Turn = std::pair<double, Index>;

  void have_rows(Index a, Index b) {
    if (live_.has_row(a) && live_.has_row(b)) return;
    const auto is_gone = [&](Index unit) { return !live_.is_unmerged(unit); };
    unmerged_.erase(std::remove_if(unmerged_.begin(), unmerged_.end(), is_gone), unmerged_.end());
    choose_batch();
    foresee_listed_pairs();
    foresee_growth(turns_[soonest().back()]);
    turns_[a] = turns_[b] = {-kInfinity, 0};
    std::vector<Index> wanted = soonest();
    std::sort(wanted.begin(), wanted.end());
    live_.keep_unmerged_rows(wanted);
  }

  // More rows are held while passes bring few merges.
  void choose_batch() {
    const double count = shortlists_.count();
    const double most = kMostShare * count - live_.merged_count();
    const double change =
        std::exchange(merges_since_pass_, 0) < kUsualShare * count / 8 ? 1.5 : 0.9;
    const Index spare = live_.rows_to_spare() - kRowsInTransit;
    batch_ = min(spare, static_cast<Index>(max(min(change * batch_, most), kUsualShare * count)));
    batch_ = max<Index>(batch_, 2);
    is_full_ = spare < min<double>(kLeastShare * count, unmerged_.size());
  }

  void foresee(Index unit, Turn turn) { turns_[unit] = std::min(turns_[unit], turn); }

  void foresee_listed_pairs() {
    turns_.assign(latest_.size(), {kInfinity, 0});
    for (const Index unit : unmerged_) {
      const Shortlist& list = shortlists_.lists[unit];
      for (int k = 0; k < Shortlist::kLength && list.rivals[k].unit != kNone; ++k)
        if (live_.is_unmerged(list.rivals[k].unit))
          for (const Index end : {unit, Index{list.rivals[k].unit}})
            foresee(end, {list.distances[k], unit});
      foresee(unit, {latest_[unit].distance, unit});
    }
    for (Index cluster = 0; cluster < shortlists_.count(); ++cluster)
      if (const auto [distance, other] = latest_[cluster]; other != kNone && live_.is_live(cluster))
        foresee(other, {distance, cluster});
  }

  // A merged cluster whose turn is near may go on to take in one unit after another.
  void foresee_growth(Turn horizon) {
    for (Index cluster = 0; cluster < shortlists_.count(); ++cluster) {
      const bool has_merged = live_.is_live(cluster) && !live_.is_unmerged(cluster);
      if (!has_merged || horizon < Turn(latest_[cluster].distance, cluster)) continue;
      int found = 0;  // the first few may come up in the cluster's own turn, if they tie
      for (const Index unit : unmerged_)
        if (const double entry = live_.entry(cluster, unit); entry <= horizon.first)
          foresee(unit, {entry, found++ < Shortlist::kLength ? cluster : unit});
    }
  }

  // A batch of the unmerged units, of which the last has the latest turn.
  std::vector<Index> soonest() const {
    std::vector<Index> units = unmerged_;
    const Index count = min<Index>(batch_, units.size());
    std::nth_element(units.begin(), units.begin() + count - 1, units.end(),
                     [&](Index a, Index b) { return turns_[a] < turns_[b]; });
    units.resize(count);
    return units;
  }

  const Shortlists& shortlists_;
  LiveMatrix live_;
  std::vector<Index> unmerged_;    // at the last pass
  std::vector<Neighbour> latest_;  // what each cluster's row last gave; at first its radius
  std::vector<Turn> turns_;
  Index batch_ = 0, merges_since_pass_ = 0;
  bool is_full_ = false, lays_lines_ = false;
};

}  // namespace

Outcome merge_from_disk(const Source& source, const Shortlists& lists, const Units& units,
                        Job& job) {
  DiskMatrix matrix(source, lists, units, job);
  Outcome outcome{join_closest_pairs(matrix, units.count(), lists, job.limit, job.team), {}};
  outcome.is_finished.assign(units.count(), !matrix.is_full());
  for (const Merge& merge : outcome.merges) outcome.is_finished[merge.a] = false;
  return outcome;
}

void merge_in_passes(Source& source, Units units, Shortlists lists, Job& job) {
  job.team.set_progress(0, 0.1);
  if (!lists.count()) lists = sweep(source, job.limit, job.team), job.admit(lists.largest);
  Outcome outcome = merge_from_disk(source, lists, units, job);
  // No more than half of the units come to be merged clusters.
  const double most_rows = (0.5 + 3 * kLeastShare) * units.count();
  if (outcome.remaining() > 1) throw NeedsMemory(most_rows * 8 * units.count());
  job.record(std::move(outcome.merges), units);
}

}  // namespace fastmva
