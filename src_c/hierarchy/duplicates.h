// Copies of a row join at height 0 before anything else, and go on as one unit.
#pragma once

#include "distance/source.h"
#include "hierarchy/merges.h"

namespace fastmva {

// The clusters that a stage starts from.
struct Units {
  std::vector<Index> leaves;  // one of each
  std::vector<double> sizes;

  explicit Units(Index count) : leaves(index_range(0, count)), sizes(count, 1.0) {}
  Index count() const { return leaves.size(); }

  // Keeps these, in this order.
  void keep(Items units);
};

template <class T>
std::vector<T> gather(const std::vector<T>& values, Items positions) {
  std::vector<T> gathered(positions.size());
  for (Index k = 0; k < positions.size(); ++k) gathered[k] = values[positions[k]];
  return gathered;
}

// Joins equal rows of `table`, if `source` puts them at distance 0 as most metrics do.
Units join_duplicates(const Table& table, const Source& source, Merges& merges, Team& team);

}  // namespace fastmva
