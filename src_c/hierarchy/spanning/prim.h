// The minimum spanning tree by Prim (1957), from item 0. The lowest index wins a tie, as in SciPy.
#pragma once

#include "distance/source.h"
#include "hierarchy/argmin.h"

namespace fastmva {

// `row_of(item, place, others)` gives the entries of `item`, which is others[place], with all of
// them. Once more than `most_inside` of the others are in the tree, those are dropped.
template <class RowOf>
Merges prim(Index count, Index most_inside, RowOf row_of) {
  std::vector<Index> others = index_range(0, count);
  // By place: how far the item is from the tree, or NaN if it is in it; and from which item.
  const Index padded = round_up(count, kLanes) + kScanStep;
  const Buffer<double> storage(2 * padded);
  double *gaps = storage.data(), *anchors = gaps + padded;
  std::fill_n(std::fill_n(gaps, count, kInfinity), padded - count, kNaN);
  std::fill_n(anchors, padded, 0.0);

  Merges edges(count - 1);
  Index newest = 0, inside = 0;
  for (Merge& edge : edges) {
    if (++inside > most_inside) {
      Index kept = 0;
      for (Index k = 0, before = newest; k < Index(others.size()); ++k) {
        if (k == before) newest = kept;
        others[kept] = others[k], gaps[kept] = gaps[k], anchors[kept] = anchors[k];
        kept += !std::isnan(gaps[k]);
      }
      std::fill(gaps + kept, gaps + others.size(), kNaN);
      others.resize(kept);
      inside = 1;
    }
    const Index width = others.size();
    const double* entries = row_of(others[newest], newest, Items(others));
    const Vec from = splat(double(others[newest]));
    IntVec places = lane_numbers<IntVec>();
    for (Index k = 0; k < width; k += kLanes, places += std::int64_t{kLanes}) {
      const Vec offered = load(entries + k),
                gap = select(places == newest, splat(kNaN), load(gaps + k));
      store(anchors + k, select(offered < gap, from, load(anchors + k)));
      store(gaps + k, min(offered, gap));
    }
    const Neighbour near =
        short_argmin(0, width, [&](Index k) { return min(load(gaps + k), splat(kInfinity)); });
    newest = near.item;
    edge = {static_cast<Index>(anchors[newest]), others[newest], near.distance};
  }
  return edges;
}

// Both check the entries. The table is one of plain.h, and no matrix is made of it.
Merges prim(const Table& plain, Team& team);
Merges prim(const Source& source, Team& team);

}  // namespace fastmva
