// A few hundred rows, which stay in the cache from the E-step to the sums that follow it.
#pragma once

#include "base/buffer.h"
#include "base/simd.h"
#include "partition/mixtures/api.h"

namespace fastmva::mixtures {

constexpr Index kChunkPanels = 32, kChunkRows = kChunkPanels * kLanes;
// The panels that a register tile covers.
constexpr int kTilePanels = kRegisters / 8;

// A panel holds kLanes rows, column by column. Rows of weight 0 pad the last tile.
struct Chunk {
  const double *values, *weights;
  Index first_row, rows, d;

  Index panels() const { return round_up(divide_up(rows, kLanes), kTilePanels); }
  Vec column(Index panel, Index j) const { return load(values + (panel * d + j) * kLanes); }
  Vec weight(Index panel) const { return load(weights + panel * kLanes); }
};

// One number for each component and each row of a chunk.
struct Scores {
  // The extra vector keeps the components out of each other's cache sets.
  static constexpr Index kStride = kChunkRows + kLanes;

  double* values;

  double* of(Index g, Index panel = 0) const { return values + g * kStride + panel * kLanes; }
};

// Packs the chunk that starts at `first_row`, as differences from `origin`.
Chunk pack_chunk(const WeightedTable& data, Index first_row, const double* origin, double* values,
                 double* weights);

}  // namespace fastmva::mixtures
