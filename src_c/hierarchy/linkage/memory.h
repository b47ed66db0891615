// The bytes that a job's matrices take.
#pragma once

#include <exception>

#include "base/simd.h"

namespace fastmva {

struct NeedsMemory : std::exception {
  explicit NeedsMemory(double bytes) : bytes(bytes) {}
  double bytes;
};

class Memory {
 public:
  Memory(double budget, double free) : budget_(budget), free_(free) {}

  // What the budget has left. Free memory has no say, so that routes do not vary from run to run.
  double room() const { return budget_ - held_; }

  void tighten(double budget) { budget_ = min(budget_, budget); }

  void require(double bytes) const {
    if (held_ + bytes > min(budget_, free_)) throw NeedsMemory(held_ + bytes);
  }

  // For what a route has planned on.
  void take(double bytes) {
    if (held_ + bytes > free_) throw NeedsMemory(held_ + bytes);
    held_ += bytes;
  }
  void give_back(double bytes) { held_ -= bytes; }

 private:
  double budget_, free_, held_ = 0;
};

}  // namespace fastmva
