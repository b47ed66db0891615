#include "hierarchy/linkage/levels.h"

#include "hierarchy/linkage/chain.h"
#include "hierarchy/linkage/disk_matrix.h"
#include "hierarchy/linkage/fold.h"
#include "hierarchy/linkage/in_order.h"
#include "hierarchy/linkage/live_matrix.h"
#include "hierarchy/linkage/own_matrix.h"
#include "hierarchy/linkage/prover.h"

namespace fastmva {

namespace {

// With fewer units than this, shortlists cost more than they save.
constexpr Index kFewUnits = kCachedItems;
// A level that leaves more than this share of its units has stalled.
constexpr double kStalled = 0.85;
// Rather than store more than this, sweep the observations again while levels shrink.
constexpr double kLargeMatrix = 2e9;

class Levels {
 public:
  Levels(Source& source, Units units, Job& job)
      : source_(&source), units_(std::move(units)), total_(source.size()), job_(job) {
    // Levels can always do with less than the matrix that other programs start from.
    job.memory.tighten(0.92 * max(bytes_of_matrix(total_), 1e9));
  }

  void run(Shortlists lists) {
    while (units_.count() > 1) {
      const bool is_first = units_.count() == total_;
      Outcome outcome;
      if (is_first || units_.count() > kFewUnits || source_->is_computed()) {
        job_.set_progress(units_.count(), total_, 0.3);
        if (!lists.count()) {
          lists = sweep(*source_, job_.limit, job_.team);
          if (is_first) job_.admit(lists.largest);
        }
        outcome = prove(lists);
      }
      if (outcome.is_finished.empty() || !is_worth_folding(outcome.remaining()))
        outcome = chain(lists);
      lists = {};
      job_.record(outcome.merges, units_);
      if (outcome.remaining() < 2) return;
      fold(outcome);
    }
  }

 private:
  bool fits(Index count) const {
    return matrix_.exists() || bytes_of_matrix(count) <= job_.memory.room();
  }
  bool has_stalled(Index remaining) const { return remaining > kStalled * units_.count(); }

  // The chain is slow on rows that must be computed, so those are stored.
  bool is_worth_folding(Index remaining) const {
    if (source_->is_computed()) return fits(remaining) || remaining < 0.95 * units_.count();
    return fits(remaining) && !has_stalled(remaining);
  }

  // Uses the lists up, unless the source is on disk, where a sweep is dear.
  Outcome prove(Shortlists& lists) {
    Grouping grouping(*source_, units_.sizes, job_.rule.method);
    if (!source_->is_on_disk()) return merge_proven(std::move(lists), grouping, units_, job_);
    const auto measure_all = [&](Merges& pairs) {
      const Groups groups = grouping.finish(std::vector<bool>(units_.count()));
      for (Merge& pair : pairs) pair.a = groups.labels[pair.a], pair.b = groups.labels[pair.b];
      measure_in_order(*source_, groups, job_.rule.method, pairs, job_.team);
    };
    return Prover(lists.copy(), grouping, units_, job_).run_in_passes(measure_all);
  }

  // Runs to the end, or until its rows fill the budget.
  Outcome chain(const Shortlists& lists) {
    if (source_->is_on_disk()) return merge_from_disk(*source_, lists, units_, job_);
    LiveMatrix live(*source_, units_.sizes, job_, job_.memory.room(), matrix_.spare(),
                    matrix_.spare_size());
    Outcome outcome{follow_chain(live, units_.count(), job_.limit, job_.team), {}};
    for (Index unit = 0; unit < units_.count(); ++unit)
      outcome.is_finished.push_back(!live.is_live(unit));
    for (const Merge& merge : outcome.merges) outcome.is_finished[merge.a] = false;
    return outcome;
  }

  void fold(const Outcome& outcome) {
    Grouping grouping(*source_, units_.sizes, job_.rule.method);
    for (const auto [a, b, height] : outcome.merges) grouping.merge(a, b, height);
    const Groups groups = grouping.finish(outcome.is_finished);
    const Index count = groups.count();
    job_.set_progress(count, total_, 0);

    if (source_->is_computed()) {
      owned_ = GroupedSource::of(*source_, groups, job_.rule.method, job_.team);
      if (fits(count) && (bytes_of_matrix(count) < kLargeMatrix || has_stalled(count)))
        owned_ = matrix_.store(*owned_, job_);
    } else {
      owned_ = matrix_.fold(*source_, groups, job_);
    }
    source_ = owned_.get();
    become_groups(units_, groups);
  }

  Source* source_;
  std::unique_ptr<Source> owned_;
  OwnMatrix matrix_;
  Units units_;
  const Index total_;
  Job& job_;
};

}  // namespace

void merge_by_levels(Source& source, Units units, Shortlists first_lists, Job& job) {
  Levels(source, std::move(units), job).run(std::move(first_lists));
}

}  // namespace fastmva
