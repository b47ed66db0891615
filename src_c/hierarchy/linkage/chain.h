// The nearest-neighbour chain (Benzécri 1982; Murtagh 1983), for reducible linkages.
#pragma once

#include "base/team.h"
#include "hierarchy/merges.h"

namespace fastmva {

// Follows nearest neighbours until two are each other's, joins those, and goes on from there.
// Among equals it prefers the previous member, as SciPy does. `Clusters` offers
//   Neighbour nearest(Index)
//   void merge(Index a, Index b, double distance)        into b
//   void retire(Index)               nothing is within the limit of it
//   void set_aside(Index)            a hint that it lies deep in the chain
//   bool is_full()                   to stop early
template <class Clusters>
Merges follow_chain(Clusters& clusters, Index count, double limit, Team& team) {
  constexpr Index kShallow = 32;
  enum State : char { kFree, kInChain, kGone };
  std::vector<State> states(count, kFree);
  Buffer<Neighbour> chain(count);  // each member, and its distance from the one before
  Merges merges(count - 1);
  Index length = 0, made = 0;

  const auto push = [&](double link, Index item) {
    chain[length++] = {link, item};
    states[item] = kInChain;
    if (length > kShallow) clusters.set_aside(chain[length - kShallow].item);
  };
  const auto pop = [&] {
    const Index item = chain[--length].item;
    states[item] = kFree;
    return item;
  };

  for (Index start = 0, steps = 1; start < count; ++steps) {
    if (steps % 256 == 0) team.checkpoint();
    if (length == 0) {
      states[start] == kGone ? void(++start) : push(kInfinity, start);
      continue;
    }
    const auto [link, top] = chain[length - 1];
    Neighbour near = clusters.nearest(top);
    if (length > 1 && !(near.distance < link)) near = {link, chain[length - 2].item};

    if (!(near.distance < limit)) {
      states[pop()] = kGone;
      clusters.retire(top);
    } else if (states[near.item] != kInChain) {
      push(near.distance, near.item);
    } else {
      // As a rule this is the previous member. An update that rounded below both of its inputs
      // can make it an earlier one.
      while (pop() != near.item) continue;
      const Index a = min(top, near.item), b = max(top, near.item);
      merges[made++] = {a, b, near.distance};
      clusters.merge(a, b, near.distance);
      states[a] = kGone;
      if (clusters.is_full()) break;
    }
  }
  merges.resize(made);
  return merges;
}

}  // namespace fastmva
