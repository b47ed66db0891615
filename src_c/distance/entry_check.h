// Dissimilarities must be finite and not negative. A method checks them as it first reads them.
#pragma once

#include <stdexcept>

#include "distance/source.h"

namespace fastmva {

// Python sees an ArithmeticError, and finds the entries to name.
struct InvalidEntry : std::range_error {
  InvalidEntry() : std::range_error("its values are too large") {}
};

class EntryCheck {
 public:
  FASTMVA_INLINE void add(Vec entries) {
    // Unlike a minimum, a sum keeps NaN; it stays 0 while entries are finite and not negative.
    faults_ += entries - abs(entries);
    largest_ = max(entries, largest_);
  }

  void add(const double* entries, Index count) {
    EntryCheck local = *this;
    for (Index k = 0; k < count; k += kLanes) local.add(load_first(entries + k, count - k));
    *this = local;
  }

  // The largest entry so far. Throws if any was invalid.
  double verdict() const {
    if (sum_of(faults_) != 0) throw InvalidEntry();
    return max_of(largest_);
  }

 private:
  Vec faults_{}, largest_{};
};

// Checks every entry in a pass of its own, and returns the largest.
inline double check_entries(const Source& source, Team& team) {
  PerWorker<EntryCheck> checks(team);
  for_each_run(source, team, [&](Index, Index from, Index to, const double* row, int worker) {
    checks[worker].add(row + from, to - from);
  });
  double largest = 0;
  for (int worker = 0; worker < checks.size(); ++worker)
    largest = max(largest, checks[worker].verdict());
  return largest;
}

}  // namespace fastmva
