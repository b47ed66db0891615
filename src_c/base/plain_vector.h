// The vector type as a plain array, for compilers without GCC's vector extensions.
#pragma once

#include <cstdint>
#include <type_traits>

namespace fastmva {

template <class T, int N>
struct PlainVector {
  using Truth = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;

  T lanes[N];

  T& operator[](int lane) { return lanes[lane]; }
  T operator[](int lane) const { return lanes[lane]; }

  PlainVector operator-() const { return *this * T(-1); }
  PlainVector operator~() const { return *this ^ T(-1); }

// A scalar on either side stands for a vector of its copies.
#define FASTMVA_LANEWISE(op, Result, sign)                                      \
  friend auto operator op(const PlainVector& a, const PlainVector& b) {         \
    PlainVector<Result, N> result;                                              \
    for (int k = 0; k < N; ++k) result[k] = sign(a[k] op b[k]);                 \
    return result;                                                              \
  }                                                                             \
  friend auto operator op(const PlainVector& a, T b) { return a op copies(b); } \
  friend auto operator op(T a, const PlainVector& b) { return copies(a) op b; }
#define FASTMVA_COMPARISON(op) FASTMVA_LANEWISE(op, Truth, -Truth)
#define FASTMVA_ARITHMETIC(op)                    \
  FASTMVA_LANEWISE(op, T, T)                      \
  template <class Other>                          \
  PlainVector& operator op## = (const Other& b) { \
    return *this = *this op b;                    \
  }

  FASTMVA_ARITHMETIC(+)
  FASTMVA_ARITHMETIC(-)
  FASTMVA_ARITHMETIC(*)
  FASTMVA_ARITHMETIC(/)
  FASTMVA_ARITHMETIC(&)
  FASTMVA_ARITHMETIC(|)
  FASTMVA_ARITHMETIC(^)
  FASTMVA_ARITHMETIC(<<)
  FASTMVA_ARITHMETIC(>>)
  FASTMVA_COMPARISON(<)
  FASTMVA_COMPARISON(<=)
  FASTMVA_COMPARISON(>)
  FASTMVA_COMPARISON(>=)
  FASTMVA_COMPARISON(==)
  FASTMVA_COMPARISON(!=)

#undef FASTMVA_ARITHMETIC
#undef FASTMVA_COMPARISON
#undef FASTMVA_LANEWISE

 private:
  static PlainVector copies(T value) {
    PlainVector result;
    for (T& lane : result.lanes) lane = value;
    return result;
  }
};

}  // namespace fastmva
