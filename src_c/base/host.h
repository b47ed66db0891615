// What the kernels and the program that calls them have in common.
#pragma once

#include <cstdint>

// Marks the one function through which a topic publishes its table of kernels.
#if defined(_WIN32)
#define FASTMVA_EXPORT extern "C" __declspec(dllexport)
#else
#define FASTMVA_EXPORT extern "C" __attribute__((visibility("default")))
#endif

namespace fastmva {

using Index = std::int64_t;

// The caller's side of one kernel call. Its functions are called from the calling thread only.
struct Host {
  void* state;
  int (*threads)(void* state);
  // Hears which share of the job is done, and returns false to stop it.
  bool (*carry_on)(void* state, double done);
};

}  // namespace fastmva
