#include "hierarchy/merges.h"

#include <algorithm>

#include "base/radix_sort.h"
#include "hierarchy/union_find.h"

namespace fastmva {

void make_monotone(Merges& merges, Index leaves, Team& team) {
  std::vector<double> heights(leaves);
  UnionFind sets(leaves);
  for (Merge& merge : merges) {
    const Index a = sets.find(merge.a), b = sets.find(merge.b);
    heights[b] = merge.height = std::max({merge.height, heights[a], heights[b]});
    sets.attach(a, b);
    team.checkpoint(&merge - merges.data());
  }
}

void sort_by_height(Merges& merges, Team& team) {
  const Index count = merges.size();
  if (count < 100'000) {
    Buffer<Merge> spare;
    return radix::sort(merges.data(), count, spare, team);
  }
  const Buffer<Merge> dealt(count);
  const std::vector<Index> ends = radix::deal(merges.data(), count, dealt.data(), team);
  PerWorker<Buffer<Merge>> spares(team);
  team.run(ends.size(), 50.0 * count, [&](Index bucket, int worker) {
    const Index first = bucket ? ends[bucket - 1] : 0, size = ends[bucket] - first;
    radix::sort(dealt.data() + first, size, spares[worker], team);
    std::copy_n(dealt.data() + first, size, merges.data() + first);
  });
}

void write_linkage(const Merges& merges, Index leaves, double* z, Team& team) {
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
    team.checkpoint(&merge - merges.data());
  }
}

}  // namespace fastmva
