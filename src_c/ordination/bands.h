// A pass over a centred table, a band of rows at a time.
#pragma once

#include "ordination/strips.h"

namespace fastmva::ordination {

constexpr Index kBand = Stripes::kBand;

// Of a pass in which each entry takes part in so many products.
inline double cycles_of(const View& table, Index products) {
  if (table.columns == 1 && products <= 2 * kLanes) return 1.5 * table.rows;
  const double vectors = divide_up(products, kLanes);
  return (4 + (1 + vectors) / 2 * table.columns) * table.rows;
}

// Rows in long runs, so that two threads seldom fault on the same fresh page of a result.
inline Index run_length(Index rows) { return max<Index>(1, divide_up(rows, 32 * kBand)) * kBand; }

// Calls body(first, last, worker) for each band of rows.
template <class Body>
void for_each_band(Team& team, Index rows, double cycles, Body body) {
  team.run_ranges(rows, run_length(rows), cycles, [&](Index first, Index last, int worker) {
    for (Index from = first, band = 1; from < last; from += kBand, ++band) {
      body(from, min(last, from + kBand), worker);
      if (band % 8 == 0) team.checkpoint();
    }
  });
}

// A strip of the table, and its product with some vectors.
struct Projection {
  Projection(const Table& vectors) : strip(kBand, vectors.rows), scores(kBand, vectors.columns) {}

  void compute(const Centred& centred, Index first, Index last, const Padded& vectors) {
    fill_strip(centred, first, last, strip);
    multiply(strip, vectors, last - first, scores);
  }

  Padded strip, scores;
};

}  // namespace fastmva::ordination
