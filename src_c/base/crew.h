// The threads that one start of a method has: the whole team, or one of its workers while the
// others have starts of their own.
#pragma once

#include "base/team.h"

namespace fastmva {

class Crew {
 public:
  explicit Crew(Team& team) : team_(team), only_(kEveryone) {}
  Crew(Team& team, int worker) : team_(team), only_(worker) {}

  int size() const { return only_ == kEveryone ? team_.size() : 1; }

  // A member's number in the team, and that member as a crew of one.
  int worker(int member = 0) const { return only_ == kEveryone ? member : only_; }
  Crew alone(int member) const { return {team_, worker(member)}; }

  void checkpoint() const { team_.checkpoint(); }

  // As Team::run, with members numbered below `size()`.
  template <class Body>
  void run(Index blocks, double cycles, Body body) const {
    if (only_ == kEveryone) return team_.run(blocks, cycles, body);
    for (Index block = 0; block < blocks; ++block) {
      if (cycles > Team::kBriefCycles) checkpoint();
      body(block, 0);
    }
  }

 private:
  static constexpr int kEveryone = -1;

  Team& team_;
  int only_;
};

}  // namespace fastmva
