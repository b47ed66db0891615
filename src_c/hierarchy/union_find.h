// Disjoint sets, with path halving (Tarjan and van Leeuwen 1984).
#pragma once

#include <cstdint>
#include <numeric>

#include "base/buffer.h"

namespace fastmva {

class UnionFind {
 public:
  explicit UnionFind(Index size) : parent_(size) { std::iota(parent_.begin(), parent_.end(), 0); }

  Index find(Index item) {
    while (parent_[item] != item) item = parent_[item] = parent_[parent_[item]];
    return item;
  }

  // Both are roots, and `survivor` stays one.
  void attach(Index root, Index survivor) { parent_[root] = static_cast<std::int32_t>(survivor); }

  // Returns whether the two were apart.
  bool join(Index a, Index b) {
    a = find(a), b = find(b);
    a < b ? attach(b, a) : attach(a, b);
    return a != b;
  }

 private:
  LargeVector<std::int32_t> parent_;
};

}  // namespace fastmva
