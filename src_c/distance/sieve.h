// Picks out the few entries that lie within the radius of either of their items.
#pragma once

#include "distance/entry_check.h"

namespace fastmva {

struct Sieve {
  struct Hit {
    std::int32_t i, j;
    double entry;  // or a bound, as from Source::screen
  };

  const double* radii;  // by item
  Hit* next_hit;        // with room for every entry of a tile
  EntryCheck check;     // sees every entry that could be invalid

  FASTMVA_INLINE void add(Index i, Index j, double entry) {
    *next_hit++ = {static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), entry};
  }
};

}  // namespace fastmva
