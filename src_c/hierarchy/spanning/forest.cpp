#include "hierarchy/spanning/forest.h"

#include "base/simd.h"
#include "hierarchy/union_find.h"

namespace fastmva {

Forest::Forest(Index items) : components_(items), labels_(items) {
  std::iota(labels_.begin(), labels_.end(), 0);
  edges_.reserve(items);
}

bool Forest::grow(Span<Neighbour> nearest) {
  // Distances order as their bits do; the spare bit lets an edge beat a bound that it equals.
  const auto rank = [&](Index item) {
    return bit_cast<std::uint64_t>(nearest[item].distance) << 1 | (nearest[item].item == kNone);
  };
  LargeVector<std::uint64_t> best(components_, ~std::uint64_t{0});
  LargeVector<std::int32_t> leaders(components_);
  for (Index item = 0; item < nearest.size(); ++item) {
    const Index label = labels_[item];
    leaders[label] = rank(item) < best[label] ? static_cast<std::int32_t>(item) : leaders[label];
    best[label] = min(best[label], rank(item));
  }

  // Tied edges may close a cycle, in which any one of them can be left out.
  UnionFind sets(components_);
  for (const Index item : leaders) {
    const auto [length, other] = nearest[item];
    if (other != kNone && sets.join(labels_[item], labels_[other]))
      edges_.push_back({item, other, length});
  }

  LargeVector<std::int32_t>& renamed = leaders;
  std::int32_t count = 0;
  for (Index label = 0; label < components_; ++label) {
    const Index root = sets.find(label);  // the lowest in its set
    renamed[label] = root == label ? count++ : renamed[root];
  }
  for (std::int32_t& label : labels_) label = renamed[label];
  return std::exchange(components_, count) > count;
}

}  // namespace fastmva
