// Logarithms and powers of whole vectors, to a few units in the last place.
#pragma once

#include <array>

#include "base/simd.h"

namespace fastmva {

constexpr double kLn2 = 0.693147180559945309417232121458;

// Adding this to a small number rounds it, and leaves the integer in the low bits.
constexpr double kRounder = 0x1.8p52;

// Horner's rule; `coefficients` start with the constant term.
template <std::size_t N>
FASTMVA_INLINE Vec polynomial(Vec x, const std::array<double, N>& coefficients) {
  Vec sum = splat(coefficients[N - 1]);
  FASTMVA_UNROLL
  for (int k = N - 2; k >= 0; --k) sum = multiply_add(sum, x, splat(coefficients[k]));
  return sum;
}

// The power of two that brings x >= 0 near 1, short of the ends of the range. It scales exactly.
FASTMVA_INLINE Vec unit_scale(Vec x) {
  const Vec bounded = min(max(x, splat(0x1p-1000)), splat(0x1p1000));
  return 1.0 / bit_cast<Vec>(bit_cast<IntVec>(bounded) & bit_cast<std::int64_t>(kInfinity));
}

// For finite x > 0. Zero gives a finite value below -1074, so that x log x is 0 there.
FASTMVA_INLINE Vec log2(Vec x) {
  // log2(m) = 2 atanh(s) / ln 2, with s = (m - 1) / (m + 1) and m within sqrt(2) of 1.
  constexpr auto kAtanhSeries = [] {
    std::array<double, 10> series{};
    for (int k = 0; k < 10; ++k) series[k] = 2 / kLn2 / (2 * k + 1);
    return series;
  }();
  const auto subnormal = x < 0x1p-1022;
  const IntVec bits = bit_cast<IntVec>(select(subnormal, x * 0x1p54, x));
  const IntVec exponent = (bits - bit_cast<std::int64_t>(0.70710678118654752)) >> 52;
  const Vec m = bit_cast<Vec>(bits - (exponent << 52));
  const Vec whole = bit_cast<Vec>(exponent + bit_cast<std::int64_t>(kRounder)) - kRounder;
  const Vec s = (m - 1.0) / (m + 1.0);
  return multiply_add(s, polynomial(s * s, kAtanhSeries), select(subnormal, whole - 54.0, whole));
}

// Results below 2^-1022.5 are flushed to 0, and those above 2^1023.5 to infinity.
FASTMVA_INLINE Vec exp2(Vec x) {
  constexpr auto kTaylorSeries = [] {
    std::array<double, 14> series{1};
    for (int k = 1; k < 14; ++k) series[k] = series[k - 1] * kLn2 / k;
    return series;
  }();
  x = min(splat(1024.0), max(splat(-1023.0), x));
  const Vec rounded = x + kRounder;
  const IntVec biased = (bit_cast<IntVec>(rounded) + std::int64_t{1023}) & std::int64_t{2047};
  return polynomial(x - (rounded - kRounder), kTaylorSeries) * bit_cast<Vec>(biased << 52);
}

// For finite x >= 0 and p > 0.
FASTMVA_INLINE Vec pow(Vec x, double p) { return select(x > 0.0, exp2(p * log2(x)), x); }

}  // namespace fastmva
