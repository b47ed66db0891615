// The choice among the routes to a tree. All are exact; they differ in cost, and among ties.
#pragma once

#include "distance/api.h"
#include "hierarchy/linkage/rule.h"

namespace fastmva {

// Up to this many items, ties fall as they do in SciPy.
constexpr Index kSmall = 2000;

enum class Route {
  kPrim,
  kBoruvkaOnTree,
  kBoruvkaOnShortlists,
  kChain,
  kSummariesOrChain,  // the chain, if the summaries meet a tie
  kSummaries,
  kLevels,
  kClosestPairs,
  kPasses,  // the same, for a matrix on disk
};

Route choose_route(const SourceSpec& spec, Method method, bool plain_chain);

// For a spanning tree whose ties may fall in any way.
Route choose_spanning_route(const SourceSpec& spec);

inline bool follows_scipy(Route route) {
  return route == Route::kPrim || route == Route::kChain || route == Route::kSummariesOrChain;
}

// The route to take instead for Ward, centroid or median, if their squares underflow.
inline Route without_squares(const SourceSpec& spec, Route route) {
  if (route == Route::kLevels && spec.is_on_disk) return Route::kPasses;
  return route == Route::kLevels || route == Route::kSummariesOrChain ? Route::kChain : route;
}

// More copies of a row than a shortlist is long would leave it a radius of 0.
inline bool joins_copies_first(Route route) {
  return route == Route::kBoruvkaOnShortlists || route == Route::kSummaries ||
         route == Route::kLevels;
}

}  // namespace fastmva
