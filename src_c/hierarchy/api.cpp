#include "hierarchy/api.h"

#include "hierarchy/agglomerate.h"

namespace fastmva {

namespace {

LinkageOutcome linkage(const Host& host, const SourceSpec& spec, const LinkageOptions& options,
                       double* z) {
  Team team(host, cycles_per_sweep(spec));
  try {
    const Route route = choose_route(spec, method_named(options.method), options.plain_chain);
    const Merges merges = agglomerate(spec, options, route, team);
    write_linkage(merges, size_of(spec), z, team);
    return {static_cast<Index>(merges.size()), 0};
  } catch (const NeedsMemory& need) {
    return {0, need.bytes};
  }
}

void mst(const Host& host, const SourceSpec& spec, Index* edges, double* lengths) {
  Team team(host, cycles_per_sweep(spec));
  const LinkageOptions options{"single", 0, kInfinity, false, kInfinity, kInfinity};
  for (const Merge& edge : agglomerate(spec, options, choose_spanning_route(spec), team)) {
    *edges++ = min(edge.a, edge.b);
    *edges++ = max(edge.a, edge.b);
    *lengths++ = edge.height;
  }
}

}  // namespace

}  // namespace fastmva

FASTMVA_EXPORT const void* fastmva_hierarchy_kernels() {
  static const fastmva::HierarchyKernels kernels{fastmva::linkage, fastmva::mst};
  return &kernels;
}
