// A forest that grows into the minimum spanning tree by Borůvka's (1926) rounds.
#pragma once

#include "base/buffer.h"
#include "hierarchy/merges.h"

namespace fastmva {

class Forest {
 public:
  explicit Forest(Index items);

  Index components() const { return components_; }
  // Each item's component, numbered from 0.
  const LargeVector<std::int32_t>& labels() const { return labels_; }
  Merges& edges() { return edges_; }

  // `nearest` is each item's nearest in another component, or a bound. Every component whose
  // shortest edge those prove takes it. Returns whether any did.
  bool grow(Span<Neighbour> nearest);

 private:
  Index components_;
  LargeVector<std::int32_t> labels_;
  Merges edges_;
};

}  // namespace fastmva
