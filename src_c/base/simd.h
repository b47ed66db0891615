// The one vector type that every kernel is written on, as wide as the instruction set allows.
//
// Arithmetic and comparisons are the usual operators; a comparison gives a mask of 0 and -1 lanes.
// Each function below says what it does in portable form, after any faster equal for a processor.
#pragma once

#include <bitset>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#include "base/host.h"

#if !defined(__GNUC__) && !defined(FASTMVA_PLAIN_VECTORS)
#define FASTMVA_PLAIN_VECTORS
#endif

#if defined(FASTMVA_PLAIN_VECTORS)
#include "base/plain_vector.h"
#elif defined(__x86_64__)
#include <immintrin.h>
#if defined(__AVX512F__)
#define FASTMVA_AVX512
#define FASTMVA_X86(name) _mm512_##name
#elif defined(__AVX2__)
#define FASTMVA_X86(name) _mm256_##name
#else
#define FASTMVA_X86(name) _mm_##name
#endif
#endif

// Register tiles stay in registers only if their loops are unrolled and their helpers inlined.
#if defined(__GNUC__)
#define FASTMVA_INLINE inline __attribute__((always_inline))
#define FASTMVA_UNROLL _Pragma("GCC unroll 32")
#else
#define FASTMVA_INLINE __forceinline
#define FASTMVA_UNROLL
#endif

namespace fastmva {

#if defined(__AVX512F__)
constexpr int kVectorBytes = 64, kRegisters = 32;
#elif defined(__AVX2__)
constexpr int kVectorBytes = 32, kRegisters = 16;
#elif defined(__aarch64__)
constexpr int kVectorBytes = 16, kRegisters = 32;
#else
constexpr int kVectorBytes = 16, kRegisters = 16;
#endif

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

template <class T>
constexpr int kLanesOf = kVectorBytes / sizeof(T);
constexpr int kLanes = kLanesOf<double>;

template <class T, int N>
struct VectorType {
#if defined(FASTMVA_PLAIN_VECTORS)
  using type = PlainVector<T, N>;
#else
  typedef T type __attribute__((vector_size(N * sizeof(T))));
#endif
};

template <class T, int N = kLanesOf<T>>
using Vector = typename VectorType<T, N>::type;
using Vec = Vector<double>;
using IntVec = Vector<std::int64_t>;

template <class V>
using Lane = std::decay_t<decltype(std::declval<V>()[0])>;
template <class V>
constexpr int kLanesIn = sizeof(V) / sizeof(Lane<V>);
template <class V>
using Mask = decltype(std::declval<V>() < std::declval<V>());

// ---- Making and storing vectors. Addresses need no alignment. ----

template <class To, class From>
FASTMVA_INLINE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// The vector whose lane k is `make(k)`.
template <class V, class Make>
FASTMVA_INLINE V lanewise(Make make) {
  V result{};
  FASTMVA_UNROLL
  for (int lane = 0; lane < kLanesIn<V>; ++lane) result[lane] = static_cast<Lane<V>>(make(lane));
  return result;
}

template <class V>
FASTMVA_INLINE V lane_numbers() {
  return lanewise<V>([](int lane) { return lane; });
}

template <class T>
FASTMVA_INLINE Vector<T> splat(T value) {
  return value - Vector<T>{};
}

template <class T, int N = kLanesOf<T>>
FASTMVA_INLINE Vector<T, N> load(const T* from) {
  Vector<T, N> vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class V>
FASTMVA_INLINE void store(Lane<V>* to, V vector) {
  std::memcpy(to, &vector, sizeof vector);
}

// Reads no more than `count` values, and pads with `fill`.
FASTMVA_INLINE Vec load_first(const double* from, Index count, double fill = 0) {
  if (count >= kLanes) return load(from);
#if defined(FASTMVA_AVX512)
  return _mm512_mask_loadu_pd(splat(fill), (1u << count) - 1, from);
#else
  return lanewise<Vec>([&](int lane) { return lane < count ? from[lane] : fill; });
#endif
}

// Each half of the vector from its own place, with no more than `count` values and then zeros.
FASTMVA_INLINE Vec load_halves(const double* low, const double* high, Index count) {
#if defined(FASTMVA_AVX512)
  const __mmask8 mask = (1u << count) - 1;
  return _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_maskz_loadu_pd(mask, low)),
                            _mm256_maskz_loadu_pd(mask, high), 1);
#else
  return lanewise<Vec>([&](int lane) {
    const int k = lane % (kLanes / 2);
    return k < count ? (lane == k ? low : high)[k] : 0;
  });
#endif
}

// Writes no more than `count` values.
FASTMVA_INLINE void store_first(double* to, Index count, Vec vector) {
  if (count >= kLanes) return store(to, vector);
#if defined(FASTMVA_AVX512)
  _mm512_mask_storeu_pd(to, (1u << count) - 1, vector);
#else
  for (int lane = 0; lane < count; ++lane) to[lane] = vector[lane];
#endif
}

// The same values in lanes of another type.
template <class T, class V>
FASTMVA_INLINE auto convert(V vector) {
  using Result = Vector<T, kLanesIn<V>>;
#if defined(FASTMVA_AVX512)
  if constexpr (std::is_same_v<V, Vector<float, kLanes>> && std::is_same_v<T, double>)
    return Result(_mm512_maskz_cvtps_pd(-1, vector));
#endif
#if defined(FASTMVA_PLAIN_VECTORS)
  return lanewise<Result>([&](int lane) { return vector[lane]; });
#else
  return __builtin_convertvector(vector, Result);
#endif
}

// Widens no more than `count` values, and pads with zeros.
FASTMVA_INLINE Vec load_first(const float* from, Index count) {
  if (count >= kLanes) return convert<double>(load<float, kLanes>(from));
  return lanewise<Vec>([&](int lane) { return lane < count ? from[lane] : 0; });
}

FASTMVA_INLINE void prefetch([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
  __builtin_prefetch(address);
#endif
}

// For a line that is needed later than the next few steps: it stops at the second cache.
FASTMVA_INLINE void prefetch_far([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
  __builtin_prefetch(address, 0, 2);
#endif
}

// ---- Masks. ----

template <class V>
FASTMVA_INLINE V select(Mask<V> mask, V if_set, V otherwise) {
#if defined(FASTMVA_PLAIN_VECTORS)
  return lanewise<V>([&](int lane) { return mask[lane] ? if_set[lane] : otherwise[lane]; });
#else
  return mask ? if_set : otherwise;
#endif
}

// Bit k is set where a[k] < b[k].
template <class V>
FASTMVA_INLINE unsigned lanes_below(V a, V b) {
#if defined(FASTMVA_AVX512)
  if constexpr (std::is_same_v<V, Vec>) return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
  if constexpr (std::is_same_v<V, Vector<float>>) return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
#elif defined(FASTMVA_X86)
  if constexpr (std::is_same_v<V, Vec>) return FASTMVA_X86(movemask_pd)(V(a < b));
  if constexpr (std::is_same_v<V, Vector<float>>) return FASTMVA_X86(movemask_ps)(V(a < b));
#endif
  unsigned bits = 0;
  for (int lane = 0; lane < kLanesIn<V>; ++lane) bits |= unsigned{a[lane] < b[lane]} << lane;
  return bits;
}

// The position of the lowest set bit; there is one.
FASTMVA_INLINE int lowest_bit(std::uint64_t bits) {
#if defined(__GNUC__)
  return __builtin_ctzll(bits);
#else
  return int(std::bitset<64>(~bits & (bits - 1)).count());
#endif
}

// Calls `visit` with the position of each set bit, from the lowest.
template <class Visit>
FASTMVA_INLINE void for_each_bit(std::uint64_t bits, Visit visit) {
  for (; bits; bits &= bits - 1) visit(lowest_bit(bits));
}

// ---- Arithmetic. `min` and `max` also take scalars, and return `b` if either is NaN. ----

template <class V>
FASTMVA_INLINE V min(V a, V b) {
#if defined(FASTMVA_X86)
  if constexpr (std::is_same_v<V, Vec>) return FASTMVA_X86(min_pd)(a, b);
  if constexpr (std::is_same_v<V, Vector<float>>) return FASTMVA_X86(min_ps)(a, b);
#endif
  if constexpr (std::is_arithmetic_v<V>) {
    return a < b ? a : b;
  } else {
    return select(a < b, a, b);
  }
}

template <class V>
FASTMVA_INLINE V max(V a, V b) {
#if defined(FASTMVA_X86)
  if constexpr (std::is_same_v<V, Vec>) return FASTMVA_X86(max_pd)(a, b);
  if constexpr (std::is_same_v<V, Vector<float>>) return FASTMVA_X86(max_ps)(a, b);
#endif
  if constexpr (std::is_arithmetic_v<V>) {
    return a > b ? a : b;
  } else {
    return select(a > b, a, b);
  }
}

FASTMVA_INLINE Vec abs(Vec x) {
  return bit_cast<Vec>(bit_cast<IntVec>(x) & std::numeric_limits<std::int64_t>::max());
}

template <class V>
FASTMVA_INLINE V sqrt(V x) {
#if defined(FASTMVA_X86)
  if constexpr (std::is_same_v<V, Vec>) return FASTMVA_X86(sqrt_pd)(x);
  if constexpr (std::is_same_v<V, Vector<float>>) return FASTMVA_X86(sqrt_ps)(x);
#endif
  if constexpr (std::is_arithmetic_v<V>) {
    return std::sqrt(x);
  } else {
    return lanewise<V>([&](int lane) { return std::sqrt(x[lane]); });
  }
}

// a * b + c, rounded once where the processor can do so at full speed.
template <class V>
FASTMVA_INLINE V multiply_add(V a, V b, V c) {
#if defined(FASTMVA_X86) && defined(__FMA__)
  if constexpr (std::is_same_v<V, Vec>) return FASTMVA_X86(fmadd_pd)(a, b, c);
  if constexpr (std::is_same_v<V, Vector<float>>) return FASTMVA_X86(fmadd_ps)(a, b, c);
#elif defined(__aarch64__)
  return lanewise<V>([&](int lane) { return std::fma(a[lane], b[lane], c[lane]); });
#endif
  return a * b + c;
}

// ---- Bits. ----

// The number of set bits in each lane.
FASTMVA_INLINE IntVec popcount(IntVec words) {
#if defined(FASTMVA_AVX512) && defined(__AVX512VPOPCNTDQ__)
  return IntVec(_mm512_popcnt_epi64(__m512i(words)));
#elif defined(FASTMVA_X86) && defined(__AVX2__) && !defined(FASTMVA_AVX512)
  // By a table of nibbles (Mula, Kurz and Lemire 2018, The Computer Journal 61).
  const auto of_nibbles = [](__m256i bytes) {
    constexpr std::int64_t kLow = 0x0302020102010100, kHigh = 0x0403030203020201;
    const __m256i table = _mm256_setr_epi64x(kLow, kHigh, kLow, kHigh);
    return _mm256_shuffle_epi8(table, bytes & _mm256_set1_epi8(15));
  };
  const __m256i bytes = __m256i(words);
  return IntVec(
      _mm256_sad_epu8(of_nibbles(bytes) + of_nibbles(_mm256_srli_epi64(bytes, 4)), __m256i{}));
#else
  using Word = std::uint64_t;
  auto x = bit_cast<Vector<Word>>(words);
  x -= x >> Word{1} & Word{0x5555555555555555};
  x = (x & Word{0x3333333333333333}) + (x >> Word{2} & Word{0x3333333333333333});
  x = (x + (x >> Word{4})) & Word{0x0f0f0f0f0f0f0f0f};
  for (const Word shift : {8, 16, 32}) x += x >> shift;
  return bit_cast<IntVec>(x & Word{127});
#endif
}

FASTMVA_INLINE int popcount(std::uint64_t word) { return int(std::bitset<64>(word).count()); }

// x / divisor, where many share a divisor: a fused correction (Markstein 1990) spares the division.
FASTMVA_INLINE Vec divide(Vec x, Vec divisor, [[maybe_unused]] Vec reciprocal) {
#if defined(FASTMVA_X86) && defined(__FMA__)
  const Vec guess = x * reciprocal;
  return multiply_add(multiply_add(-guess, divisor, x), reciprocal, guess);
#else
  return x / divisor;
#endif
}

// ---- Across lanes. ----

// Combines the two halves of a vector until one lane is left.
template <class V, class Combine>
FASTMVA_INLINE Lane<V> reduce(V vector, Combine combine) {
  if constexpr (kLanesIn<V> == 2) {
    return combine(vector[0], vector[1]);
  } else {
    Vector<Lane<V>, kLanesIn<V> / 2> halves[2];
    std::memcpy(halves, &vector, sizeof vector);
    return reduce(combine(halves[0], halves[1]), combine);
  }
}

template <class V>
FASTMVA_INLINE Lane<V> sum_of(V vector) {
  return reduce(vector, [](auto a, auto b) { return a + b; });
}

template <class V>
FASTMVA_INLINE Lane<V> min_of(V vector) {
  return reduce(vector, [](auto a, auto b) { return min(a, b); });
}

template <class V>
FASTMVA_INLINE Lane<V> max_of(V vector) {
  return reduce(vector, [](auto a, auto b) { return max(a, b); });
}

// The given lanes of `a` followed by `b`.
template <int... K>
FASTMVA_INLINE Vec shuffle(Vec a, Vec b) {
#if defined(__GNUC__) && !defined(__clang__) && !defined(FASTMVA_PLAIN_VECTORS)
  return __builtin_shuffle(a, b, IntVec{K...});
#else
  return Vec{(K < kLanes ? a : b)[K % kLanes]...};
#endif
}

using EachLane = std::make_integer_sequence<int, kLanes>;

// `here` moved up by a lane, after the last one of `earlier`.
template <int... K>
FASTMVA_INLINE Vec slide(Vec earlier, Vec here, std::integer_sequence<int, K...>) {
  return shuffle<(kLanes - 1 + K)...>(earlier, here);
}
FASTMVA_INLINE Vec slide(Vec earlier, Vec here) { return slide(earlier, here, EachLane()); }

// Swaps the odd runs of `Run` lanes in `a` with the even runs in `b`.
template <int Run, int... K>
FASTMVA_INLINE void swap_runs(Vec& a, Vec& b, std::integer_sequence<int, K...>) {
  const Vec old = a;
  a = shuffle<(K & Run ? kLanes + K - Run : K)...>(old, b);
  b = shuffle<(K & Run ? kLanes + K : K + Run)...>(old, b);
}

// Transposes each square of `Rows` lanes: one that fills the vectors, or several side by side.
template <int Run = 1, int Rows>
FASTMVA_INLINE void transpose(Vec (&rows)[Rows]) {
  if constexpr (Run < Rows) {
    FASTMVA_UNROLL
    for (int k = 0; k < Rows; ++k)
      if (!(k & Run)) swap_runs<Run>(rows[k], rows[k | Run], EachLane());
    transpose<2 * Run>(rows);
  }
}

// From one square of kLanes rows in memory to another.
FASTMVA_INLINE void transpose(const double* from, Index from_stride, double* to, Index to_stride) {
  Vec square[kLanes];
  FASTMVA_UNROLL
  for (int lane = 0; lane < kLanes; ++lane) square[lane] = load(from + lane * from_stride);
  transpose(square);
  FASTMVA_UNROLL
  for (int lane = 0; lane < kLanes; ++lane) store(to + lane * to_stride, square[lane]);
}

}  // namespace fastmva
