#include "base/team.h"

#include <cstdlib>
#include <system_error>
#include <utility>

namespace fastmva {

namespace {

using Clock = std::chrono::steady_clock;

constexpr double kCyclesPerThread = 3e5;  // about three times the cost of starting one
constexpr auto kReportInterval = std::chrono::milliseconds(25);
constexpr auto kSpinTime = std::chrono::microseconds(200);

// Busy-waits briefly, because the next task is often microseconds away; false if it gave up.
template <class Condition>
bool spin_until(Condition holds) {
  if (holds()) return true;
  for (const auto limit = Clock::now() + kSpinTime; Clock::now() < limit;) {
    for (int tries = 0; tries < 2000; ++tries)
      if (holds()) return true;
    std::this_thread::yield();
  }
  return false;
}

// glibc allocates a thread's record of exceptions at its first throw, and aborts if it cannot,
// which is just when bad_alloc is thrown. So a helper gets its record first; false if there is no
// room.
bool prepare_to_throw() {
  void* volatile room = std::malloc(1 << 14);
  if (!room) return false;
  std::free(room);
  volatile int thrown = std::uncaught_exceptions();
  return thrown == 0;
}

}  // namespace

Team::Team(const Host& host, double cycles) : host_(host), size_(1) {
  if (cycles < 2 * kCyclesPerThread) return;
  const int allowed = host.threads(host.state);
  if (allowed < 1) throw Interrupted();
  size_ = static_cast<int>(std::min<double>(allowed, cycles / kCyclesPerThread));
}

Team::~Team() {
  if (helpers_.empty()) return;
  {
    std::lock_guard lock(mutex_);
    dismissed_ = true;
  }
  wake_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void Team::checkpoint() {
  if (failed_.load(std::memory_order_relaxed)) throw Interrupted();
  if (std::this_thread::get_id() != caller_ || Clock::now() < next_report_) return;
  if (next_report_ == Clock::time_point()) {  // a call that never gets here spares the clock
    next_report_ = Clock::now() + kReportInterval;
    return;
  }
  const double left = double(std::max<Index>(unfinished_, 0)) / std::max<Index>(task_.blocks, 1);
  const double done = unfinished_ ? done_after_run_ - left * (done_after_run_ - done_) : done_;
  if (!host_.carry_on(host_.state, done)) throw Interrupted();
  next_report_ = Clock::now() + kReportInterval;
}

void Team::share(Task task, double cycles) {
  const double useful = std::min({double(size_), double(task.blocks), cycles / kBriefCycles});
  task_ = task;
  if (useful < 2) {
    for (Index block = 0; block < task.blocks; ++block) {
      unfinished_.store(task.blocks - block, std::memory_order_relaxed);
      if (cycles > kBriefCycles) checkpoint();
      task.call(task.body, block, 0);
    }
    unfinished_.store(0, std::memory_order_relaxed);
  } else {
    hire(static_cast<int>(useful) - 1);
    unfinished_ = task.blocks;
    unclaimed_ = task.blocks;
    if (sleepers_ > 0) {
      std::lock_guard lock(mutex_);
      wake_.notify_all();
    }
    take_blocks(0);
    while (!spin_until([&] { return unfinished_ == 0; })) {
      guard([&] { checkpoint(); });
      std::this_thread::sleep_for(kSpinTime / 4);
    }
    if (failed_.exchange(false)) std::rethrow_exception(std::exchange(failure_, nullptr));
  }
  done_ = done_after_run_;
}

void Team::hire(int helpers) {
  try {
    for (int worker = static_cast<int>(helpers_.size()) + 1; worker <= helpers; ++worker)
      helpers_.emplace_back(&Team::serve, this, worker);
  } catch (const std::system_error&) {
    // The system has no more threads to give, so the ones we have do all the blocks.
    size_ = static_cast<int>(helpers_.size()) + 1;
  }
}

void Team::serve(int worker) {
  if (!prepare_to_throw()) return;  // the others take its blocks
  const auto needed = [&] { return unclaimed_ > 0 || dismissed_; };
  while (!dismissed_) {
    take_blocks(worker);
    if (spin_until(needed)) continue;
    std::unique_lock lock(mutex_);
    ++sleepers_;
    wake_.wait(lock, needed);
    --sleepers_;
  }
}

// A claim keeps its task alive, so a helper that comes late can never run a stale one.
void Team::take_blocks(int worker) {
  for (Index left; (left = unclaimed_.fetch_sub(1)) > 0; --unfinished_) {
    if (failed_) continue;
    guard([&] {
      task_.call(task_.body, task_.blocks - left, worker);
      checkpoint();
    });
  }
}

// Keeps the first exception for the calling thread; the others follow from it.
template <class Action>
void Team::guard(Action action) {
  try {
    action();
  } catch (...) {
    std::lock_guard lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
    failed_ = true;
  }
}

}  // namespace fastmva
