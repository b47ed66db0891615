// The threads of one fit: a whole team, or one of its workers while the others have fits too.
#pragma once

#include "base/team.h"

namespace fastmva::mixtures {

using Scratch = PerWorker<Buffer<double>>;

class Crew {
 public:
  Crew(Team& team, Scratch& scratch) : team_(team), scratch_(scratch) {}

  Crew alone(int worker) const {
    Crew one = *this;
    one.worker_ = worker, one.is_alone_ = true;
    return one;
  }

  int size() const { return is_alone_ ? 1 : team_.size(); }

  // Calls body(block, crew) for each block, with a crew of one.
  template <class Body>
  void run(Index blocks, double cycles, Body body) const {
    if (!is_alone_)
      return team_.run(blocks, cycles,
                       [&](Index block, int worker) { body(block, alone(worker)); });
    for (Index block = 0; block < blocks; ++block) body(block, *this);
  }

  // Room for `count` values, until the next request.
  double* scratch(Index count) const { return scratch_[worker_].reserve(count); }

  // Looks for Ctrl-C, unless the loop that asks is too short for that to matter.
  void checkpoint(double loop_cycles) const {
    if (loop_cycles > 1e5) team_.checkpoint(worker_);
  }

 private:
  Team& team_;
  Scratch& scratch_;
  int worker_ = 0;
  bool is_alone_ = false;
};

}  // namespace fastmva::mixtures
