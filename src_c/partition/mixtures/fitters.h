// The crew of one fit, with scratch memory for each of its members.
#pragma once

#include "base/crew.h"

namespace fastmva::mixtures {

using Scratch = PerWorker<Buffer<double>>;

class Fitters {
 public:
  Fitters(Team& team, Scratch& scratch) : Fitters(Crew(team), scratch) {}

  int size() const { return crew_.size(); }
  Fitters alone(int member) const { return {crew_.alone(member), scratch_}; }

  // Calls body(block, fitters) for each block, with one member.
  template <class Body>
  void run(Index blocks, double cycles, Body body) const {
    crew_.run(blocks, cycles, [&](Index block, int member) { body(block, alone(member)); });
  }

  // Room for `count` values, until the next request.
  double* scratch(Index count) const { return scratch_[crew_.worker()].reserve(count); }

  // Looks for Ctrl-C, unless the loop that asks is too short for that to matter.
  void checkpoint(double loop_cycles) const {
    if (loop_cycles > 1e5) crew_.checkpoint();
  }

 private:
  Fitters(Crew crew, Scratch& scratch) : crew_(crew), scratch_(scratch) {}

  Crew crew_;
  Scratch& scratch_;
};

}  // namespace fastmva::mixtures
