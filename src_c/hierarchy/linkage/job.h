// What the stages of one agglomeration share.
#pragma once

#include "distance/entry_check.h"
#include "hierarchy/duplicates.h"
#include "hierarchy/linkage/memory.h"
#include "hierarchy/linkage/rule.h"

namespace fastmva {

// The entries are valid, but sums or squares of them could leave the range of a double.
struct NeedsRescaling : InvalidEntry {};

// Another program could have made another merge here.
struct MetTie : std::exception {};

// What a stage did with its units.
struct Outcome {
  Merges merges;
  std::vector<bool> is_finished;  // for a cluster that nothing is within the limit of

  // How many clusters go on to the next stage.
  Index remaining() const {
    return std::count(is_finished.begin(), is_finished.end(), false) - merges.size();
  }
};

// Heights and `limit` are in the units of the entries that the rule works on.
struct Job {
  Rule rule;
  double limit;  // merges at or above it are not wanted

  bool is_rescaled;
  Memory memory;
  Team& team;
  Merges merges;  // between leaves
  bool refuses_ties = false;

  // Allows for another order of rounding.
  void require_gap(double low, double high) const {
    if (refuses_ties && high <= low * (1 + 1e-9)) throw MetTie();
  }

  // Keeps merges between units.
  void record(Merges found, const Units& units) {
    for (Merge& merge : found) merge.a = units.leaves[merge.a], merge.b = units.leaves[merge.b];
    if (merges.empty()) return merges.swap(found);
    merges.insert(merges.end(), found.begin(), found.end());
  }

  // Takes the largest entry, once they have all been checked, and tells the rule of it.
  void admit(double largest) {
    rule.may_overflow = largest > 0x1p450;
    const bool only_compares = rule.method == Method::kSingle || rule.method == Method::kComplete;
    if (is_rescaled || only_compares) return;
    if (largest > highest_entry() || (rule.on_squares && largest < 0x1p-400))
      throw NeedsRescaling();
  }

  // Leaves room for a sum weighted by sizes; on squares, that has terms for every pair.
  double highest_entry() const { return rule.on_squares ? 0x1p900 : 0x1p990; }

  // For a stage on `count` of the `total` units, whose next run does this share of what is left.
  void set_progress(Index count, Index total, double share) const {
    const double left = double(count) * count / total / total;
    team.set_progress(1 - left, 1 - left * (1 - share));
  }
};

}  // namespace fastmva
