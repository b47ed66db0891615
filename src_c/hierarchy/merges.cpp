#include "hierarchy/merges.h"

#include <algorithm>

#include "base/buffer.h"
#include "base/simd.h"
#include "hierarchy/union_find.h"

namespace fastmva {

namespace {

bool is_lower(const Merge& a, const Merge& b) { return a.height < b.height; }

// Insertion sort, for merges that are few or nearly in order. It also works in place.
void insert_in_order(Span<Merge> given, Merges& sorted) {
  for (Index k = 0; k < given.size(); ++k) {
    const Merge merge = given[k];
    Index place = k;
    for (; place > 0 && is_lower(merge, sorted[place - 1]); --place)
      sorted[place] = sorted[place - 1];
    sorted[place] = merge;
  }
}

}  // namespace

void make_monotone(Merges& merges, Index leaves) {
  std::vector<double> heights(leaves);
  UnionFind sets(leaves);
  for (Merge& merge : merges) {
    const Index a = sets.find(merge.a), b = sets.find(merge.b);
    heights[b] = merge.height = std::max({merge.height, heights[a], heights[b]});
    sets.attach(a, b);
  }
}

// Many merges are first dealt into buckets by their leading bits, which order as the heights do.
void sort_by_height(Merges& merges) {
  const Index count = merges.size();
  if (count <= 32) return insert_in_order(merges, merges);

  const auto bits = [](const Merge& merge) { return bit_cast<Index>(merge.height + 0.0); };
  Index lowest = bit_cast<Index>(kInfinity), highest = 0;
  for (const Merge& merge : merges) {
    if (merge.height > 0) lowest = min(lowest, bits(merge));
    highest = max(highest, bits(merge));
  }
  int shift = 0;
  while ((highest - lowest) >> shift >= count / 2) ++shift;
  const auto bucket = [&](const Merge& merge) {
    return max<Index>(bits(merge) - lowest, 0) >> shift;
  };

  std::vector<std::int32_t> ends(count / 2 + 1);
  for (const Merge& merge : merges) ++ends[bucket(merge) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  Buffer<Merge> dealt(count);
  for (const Merge& merge : merges) dealt[ends[bucket(merge)]++] = merge;
  for (Index b = 0, start = 0; b < count / 2; start = ends[b++])
    if (ends[b] - start > 32) std::stable_sort(&dealt[start], dealt.data() + ends[b], is_lower);
  insert_in_order({dealt.data(), count}, merges);
}

void write_linkage(const Merges& merges, Index leaves, double* z) {
  struct Node {
    Index number, size;
  };
  std::vector<Node> nodes(leaves);
  for (Index leaf = 0; leaf < leaves; ++leaf) nodes[leaf] = {leaf, 1};
  UnionFind sets(leaves);
  Index next = leaves;
  for (const Merge& merge : merges) {
    Index small = sets.find(merge.a), large = sets.find(merge.b);
    if (nodes[small].size > nodes[large].size) std::swap(small, large);
    *z++ = min(nodes[small].number, nodes[large].number);
    *z++ = max(nodes[small].number, nodes[large].number);
    *z++ = merge.height;
    nodes[large] = {next++, nodes[small].size + nodes[large].size};
    *z++ = nodes[large].size;
    sets.attach(small, large);
  }
}

}  // namespace fastmva
