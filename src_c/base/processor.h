// Which instruction sets this processor and its operating system support.
#pragma once

#if defined(_M_X64)
#include <intrin.h>
#endif

namespace fastmva {

// The features tested here are the ones that setup.py enables for each level.
#if defined(_M_X64)

inline bool has_features(int leaf, int output, unsigned wanted) {
  int outputs[4];
  __cpuid(outputs, 0);
  if (outputs[0] < leaf) return false;
  __cpuidex(outputs, leaf, 0);
  return (static_cast<unsigned>(outputs[output]) & wanted) == wanted;
}

inline bool has_avx2() {
  constexpr unsigned kFmaPopcntXsave = 1u << 12 | 1u << 23 | 1u << 27, kAvx2 = 1u << 5;
  return has_features(1, 2, kFmaPopcntXsave) && (_xgetbv(0) & 6) == 6 && has_features(7, 1, kAvx2);
}

inline bool has_avx512() {
  constexpr unsigned kFDqBwVl = 1u << 16 | 1u << 17 | 1u << 30 | 1u << 31, kVpopcntdq = 1u << 14;
  return has_avx2() && (_xgetbv(0) & 0xe0) == 0xe0 && has_features(7, 1, kFDqBwVl) &&
         has_features(7, 2, kVpopcntdq);
}

#elif defined(__x86_64__)

inline bool has_avx2() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("popcnt");
}

inline bool has_avx512() {
  return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
         __builtin_cpu_supports("avx512vpopcntdq");
}

#else

inline bool has_avx2() { return false; }
inline bool has_avx512() { return false; }

#endif

}  // namespace fastmva
