// Who works on one start: the whole team, or one of its workers while the others have their own.
#pragma once

#include "base/team.h"

namespace fastmva {

class Crew {
 public:
  explicit Crew(Team& team) : team_(team), worker_(kEveryone) {}
  Crew(Team& team, int worker) : team_(team), worker_(worker) {}

  int size() const { return worker_ == kEveryone ? team_.size() : 1; }

  // Calls body(block, member) for each block, with member below size().
  template <class Body>
  void run(Index blocks, double cycles, Body body) const {
    if (worker_ == kEveryone) return team_.run(blocks, cycles, body);
    for (Index block = 0; block < blocks; ++block) body(block, 0);
  }

  void checkpoint(int member = 0) const {
    team_.checkpoint(worker_ == kEveryone ? member : worker_);
  }

 private:
  static constexpr int kEveryone = -1;

  Team& team_;
  int worker_;
};

// The pairs are cut into this many slices, each with sums of its own, whoever works on them.
inline Index count_slices(Index pairs) {
  constexpr Index kFewestPairs = 8192, kMostSlices = 32;
  return std::clamp<Index>(pairs / kFewestPairs, 1, kMostSlices);
}

}  // namespace fastmva
