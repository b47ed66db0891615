#include "validation/cohesion.h"

#include "validation/cluster_sums.h"

namespace fastmva::validation {

void silhouettes(const Host& host, const SourceSpec& spec, Partitions partitions,
                 double spare_bytes, double* widths, Index* neighbors) {
  const Index size = size_of(spec);
  const PooledClusters clusters(partitions, size);
  Team team(host, cycles_per_sweep(spec));
  const auto source = make_source(spec, team);
  const auto finish = [&](Index first, Index last, const double* sums) {
    for (Index p = 0; p < partitions.count; ++p)
      for (Index item = first; item < last; ++item) {
        const auto sum_to = [&](Index cluster) { return sums[cluster * kStrip + item - first]; };
        const Index own = clusters.of(p, item);
        Index neighbor = own;
        double b = kInfinity;
        for (Index other = clusters.first(p); other < clusters.first(p + 1); ++other) {
          const double mean = sum_to(other) / clusters.size(other);
          if (other != own && mean < b) b = mean, neighbor = other;
        }
        const Index mates = clusters.size(own) - 1;
        const double a = mates ? sum_to(own) / mates : b;
        widths[p * size + item] = a == b ? 0 : (b - a) / max(a, b);
        neighbors[p * size + item] = neighbor - clusters.first(p);
      }
  };
  team.set_progress(0, 1);
  sum_by_cluster(*source, team, clusters, spare_bytes, finish);
}

void sums_within(const Host& host, const SourceSpec& spec, const Index* labels, double spare_bytes,
                 double* sums) {
  const Index size = size_of(spec);
  const PooledClusters clusters({labels, 1}, size);
  Team team(host, cycles_per_sweep(spec));
  const auto source = make_source(spec, team);
  const auto sum_among = [&](const Source& among, const PooledClusters& groups, Items items) {
    sum_by_cluster(among, team, groups, spare_bytes, [&](Index first, Index last, auto* found) {
      for (Index k = first; k < last; ++k)
        sums[items[k]] = found[groups.of(0, k) * kStrip + k - first];
    });
  };
  if (!source->is_computed()) {
    team.set_progress(0, 1);
    return sum_among(*source, clusters, index_range(0, size));
  }

  // Pairs from different clusters need not be computed at all.
  std::vector<std::vector<Index>> members(clusters.count());
  for (Index item = 0; item < size; ++item) members[labels[item]].push_back(item);
  const std::vector<Index> zeros(size);
  double done = 0;
  for (const std::vector<Index>& items : members) {
    if (items.empty()) continue;
    team.checkpoint();
    team.set_progress(done / size, (done + items.size()) / size);
    sum_among(*source->subset(items, team), PooledClusters({zeros.data(), 1}, items.size()), items);
    done += items.size();
  }
}

}  // namespace fastmva::validation
