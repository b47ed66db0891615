// The best of several random starts, run side by side or each on all the threads.
#pragma once

#include <optional>

#include "base/crew.h"
#include "partition/api.h"

namespace fastmva::partitioning {

// Calls fit(start, crew) for each start, notes each result's `loss`, and returns the first result
// with the least. `bytes` is what a start needs, and `cycles` the cost of them all.
template <class Fit>
auto best_start(Team& team, Index starts, double cycles, double bytes, double* losses, Fit fit) {
  constexpr double kMostBytesSideBySide = 5e8;
  using Result = decltype(fit(0, Crew(team)));
  std::optional<Result> best;
  Index winner = 0;
  std::mutex mutex;
  const auto run_start = [&](Index start, Crew crew) {
    Result result = fit(start, crew);
    losses[start] = result.loss;
    std::lock_guard lock(mutex);
    if (!best || std::pair(result.loss, start) < std::pair(best->loss, winner))
      best = std::move(result), winner = start;
  };
  if (2 * starts > team.size() + 1 && bytes * team.size() <= kMostBytesSideBySide) {
    team.set_progress(0, 1);
    team.run(starts, cycles,
             [&](Index start, int worker) { run_start(start, Crew(team, worker)); });
  } else {
    for (Index start = 0; start < starts; ++start) {
      team.set_progress(double(start) / starts);
      run_start(start, Crew(team));
    }
  }
  return std::move(*best);
}

}  // namespace fastmva::partitioning
