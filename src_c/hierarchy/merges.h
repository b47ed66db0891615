// A tree as it is found: each merge names one leaf on either side, and nodes get numbers last.
// That way a parent that rounds below its child still gives a valid tree.
#pragma once

#include "base/simd.h"
#include "base/team.h"

namespace fastmva {

constexpr Index kNone = -1;

struct Merge {
  Index a, b;
  double height;

  std::uint64_t key() const { return bit_cast<std::uint64_t>(height + 0.0); }
};
using Merges = LargeVector<Merge>;

// A nearest neighbour; or, with kNone, only a distance that none is nearer than.
struct Neighbour {
  double distance;
  Index item;
};

// Raises each merge to the height of its children, where rounding left it lower. A sort would
// otherwise nest three clusters in another way, which changes the weighted linkage.
void make_monotone(Merges& merges, Index leaves, Team& team);

// Stable, so that at one height children stay before their parents. Heights are not negative.
void sort_by_height(Merges& merges, Team& team);

// SciPy's Z: a row (smaller node, larger node, height, size) for each merge, in the order given.
void write_linkage(const Merges& merges, Index leaves, double* z, Team& team);

}  // namespace fastmva
