#include "partition/api.h"

#include "partition/kmeans.h"
#include "partition/kmedoids.h"

FASTMVA_EXPORT const void* fastmva_partition_kernels() {
  using namespace fastmva::partitioning;
  static const PartitionKernels kernels{kmeans, nearest_centres, kmedoids, kmedoids_bytes};
  return &kernels;
}
