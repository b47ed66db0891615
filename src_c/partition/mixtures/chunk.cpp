#include "partition/mixtures/chunk.h"

#include "distance/measure.h"

namespace fastmva::mixtures {

Chunk pack_chunk(const WeightedTable& data, Index first_row, const double* origin, double* values,
                 double* weights) {
  const Index n = data.table.rows, d = data.table.columns;
  const Chunk chunk{values, weights, first_row, min(kChunkRows, n - first_row), d};
  for (Index panel = 0; panel < chunk.panels(); ++panel) {
    const Index top = first_row + panel * kLanes;
    double* const packed = values + panel * d * kLanes;
    pack_panel([&](Index lane) { return data.table.row(min(top + lane, n - 1)); }, kLanes, d,
               packed);
    for (Index j = 0; j < d; ++j) store(packed + j * kLanes, chunk.column(panel, j) - origin[j]);
    store(weights + panel * kLanes, lanewise<Vec>([&](int lane) {
            return top + lane >= n ? 0 : data.weights ? data.weights[top + lane] : 1;
          }));
  }
  return chunk;
}

}  // namespace fastmva::mixtures
