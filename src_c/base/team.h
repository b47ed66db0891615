// The threads of one call.
//
// Work is cut into blocks that do not depend on the number of threads, so results do not either.
// Between blocks the calling thread reports progress and looks for Ctrl-C.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "base/buffer.h"
#include "base/host.h"

namespace fastmva {

// Thrown through a kernel when the host wants it to stop.
struct Interrupted : std::exception {};

class Team {
 public:
  // Work as short as this is worth neither a second thread nor a look at the clock.
  static constexpr double kBriefCycles = 1e4;

  // `cycles` is a rough cost of the whole job; a small job stays on the calling thread.
  Team(const Host& host, double cycles);
  ~Team();

  int size() const { return size_; }

  // Calls body(block, worker) for each block in [0, blocks), starting them in ascending order.
  // `cycles` is a rough cost of them all. A block should take well under 0.1 s, and not call `run`.
  template <class Body>
  void run(Index blocks, double cycles, Body body) {
    // A claim is a trip between cores, so brief blocks are claimed several at a time.
    const double claims = cycles / kBriefCycles;
    const Index batch = claims >= blocks ? 1 : divide_up(blocks, std::max<Index>(claims, 1));
    auto run_batch = [&](Index claim, int worker) {
      for (Index block = claim * batch; block < std::min(blocks, (claim + 1) * batch); ++block)
        body(block, worker);
    };
    const auto call = [](void* run, Index claim, int worker) {
      (*static_cast<decltype(run_batch)*>(run))(claim, worker);
    };
    share({call, &run_batch, divide_up(blocks, batch)}, cycles);
  }

  // Calls body(first, last, worker) for runs of `step` that cover [0, count).
  template <class Body>
  void run_ranges(Index count, Index step, double cycles, Body body) {
    run(divide_up(count, step), cycles, [&](Index block, int worker) {
      body(block * step, std::min(count, (block + 1) * step), worker);
    });
  }

  // Lets a block wait for one that started before it.
  template <class Condition>
  void wait_until(Condition holds) {
    while (!holds()) {
      checkpoint();
      std::this_thread::yield();
    }
  }

  // Throws if the job is to stop. Long blocks and serial loops call it now and then.
  void checkpoint();
  // For a serial loop of brief steps, which are counted from 0.
  void checkpoint(Index step) {
    if ((step & 0xffff) == 0xffff) checkpoint();
  }

  // The share of the job that is done now, and that will be when the next `run` ends.
  void set_progress(double now, double after_run) { done_ = now, done_after_run_ = after_run; }
  void set_progress(double now) { set_progress(now, now); }

 private:
  struct Task {
    void (*call)(void* body, Index block, int worker);
    void* body;
    Index blocks;
  };

  void share(Task task, double cycles);
  void hire(int helpers);
  void serve(int worker);
  void take_blocks(int worker);
  template <class Action>
  void guard(Action action);

  const Host host_;
  const std::thread::id caller_ = std::this_thread::get_id();
  int size_;
  std::vector<std::thread> helpers_;

  Task task_{};
  alignas(64) std::atomic<Index> unclaimed_{0};
  alignas(64) std::atomic<Index> unfinished_{0};
  alignas(64) std::atomic<bool> failed_{false};
  std::atomic<bool> dismissed_{false};
  std::atomic<int> sleepers_{0};
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable wake_;

  std::chrono::steady_clock::time_point next_report_;
  double done_ = 0, done_after_run_ = 0;
};

// One value for each worker, on cache lines of its own.
template <class T>
class PerWorker {
 public:
  template <class... Arguments>
  explicit PerWorker(const Team& team, const Arguments&... arguments) : first_{T(arguments...)} {
    others_.reserve(team.size() - 1);
    for (int worker = 1; worker < team.size(); ++worker) others_.push_back({T(arguments...)});
  }

  T& operator[](int worker) { return worker ? others_[worker - 1].value : first_.value; }
  int size() const { return static_cast<int>(others_.size()) + 1; }

 private:
  struct alignas(64) Slot {
    T value;
  };
  Slot first_;  // so that a small job allocates nothing
  std::vector<Slot> others_;
};

}  // namespace fastmva
