#include "hierarchy/trees/min_plus.h"

namespace fastmva::trees {

namespace {

constexpr int kRows = kRegisters == 32 ? 5 : 4, kVectors = kRegisters / 8,
              kWidth = kVectors * kLanes;
constexpr Index kDepth = 96;           // a panel of this many rows stays in the first cache
constexpr Index kHeight = 24 * kRows;  // rows that share the cost of packing it

// Lowers Rows x kWidth values of `out`, at (top, left), by the terms from k = start on.
template <int Rows>
void lower_tile(const Block& a, const double* panel, const Block& out, Index top, Index left,
                Index start) {
  Vec least[Rows * kVectors];
  FASTMVA_UNROLL
  for (int s = 0; s < Rows * kVectors; ++s) least[s] = splat(kInfinity);
  const double* rows = a.row(top) + start;
  for (Index k = 0; k < min(kDepth, a.columns - start); ++k) {
    FASTMVA_UNROLL
    for (int s = 0; s < Rows * kVectors; ++s) {
      // Multiplying by 1 moves the addition to the units that `min` leaves idle.
      const Vec sum = multiply_add(splat(rows[s / kVectors * a.stride + k]), splat(1.0),
                                   load(panel + k * kWidth + s % kVectors * kLanes));
      least[s] = min(least[s], sum);
    }
  }
  FASTMVA_UNROLL
  for (int s = 0; s < Rows * kVectors; ++s) {
    const Index column = left + s % kVectors * kLanes, rest = out.columns - column;
    if (rest <= 0) continue;
    double* to = out.row(top + s / kVectors) + column;
    store_first(to, rest, start ? min(least[s], load_first(to, rest)) : least[s]);
  }
}

void pack(const Block& b, Index start, Index left, double* panel) {
  for (Index k = start; k < min(b.rows, start + kDepth); ++k)
    for (Index column = left; column < left + kWidth; column += kLanes, panel += kLanes)
      store(panel, column < b.columns ? load_first(b.row(k) + column, b.columns - column) : Vec{});
}

}  // namespace

void min_plus(const Block& a, const Block& b, const Block& out, Team& team) {
  const Index across = divide_up(out.columns, kWidth);
  const double cycles = double(out.rows) * a.columns * across * kVectors;
  team.run(divide_up(out.rows, kHeight) * across, cycles, [&](Index block, int) {
    const Index first = block / across * kHeight, last = min(out.rows, first + kHeight);
    const Index left = block % across * kWidth;
    alignas(64) double panel[kDepth * kWidth];
    for (Index start = 0; start < a.columns; start += kDepth) {
      pack(b, start, left, panel);
      Index top = first;
      for (; top + kRows <= last; top += kRows) lower_tile<kRows>(a, panel, out, top, left, start);
      for (; top < last; ++top) lower_tile<1>(a, panel, out, top, left, start);
    }
  });
}

}  // namespace fastmva::trees
