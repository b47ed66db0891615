#include "hierarchy/routes.h"

#include "hierarchy/linkage/square_matrix.h"
#include "hierarchy/linkage/summaries.h"
#include "hierarchy/neighbours/kd_tree.h"

namespace fastmva {

namespace {

// Up to this many items, a matrix is quicker than summaries.
constexpr Index kTiny = 800;
// Up to this many, it is quicker than the shortlists of a table.
constexpr Index kFewForShortlists = 1400;

bool has_summaries(const SourceSpec& spec, Method method) {
  if (!spec.table.values) return false;
  const std::string_view metric = spec.metric.name;
  const bool is_linear = is_geometric(method)
                             ? metric == "euclidean"
                             : method == Method::kAverage && metric == "sqeuclidean";
  return is_linear && suits_summaries(spec.table, spec.metric.weights);
}

}  // namespace

Route choose_spanning_route(const SourceSpec& spec) {
  if (tree_metric(spec)) return Route::kBoruvkaOnTree;
  return size_of(spec) <= (spec.table.values ? kFewForShortlists : kSmall)
             ? Route::kPrim
             : Route::kBoruvkaOnShortlists;
}

Route choose_route(const SourceSpec& spec, Method method, bool plain_chain) {
  const Index size = size_of(spec);
  const bool wants_scipys_ties = plain_chain || size <= kSmall;
  if (method == Method::kSingle)
    return wants_scipys_ties ? Route::kPrim : choose_spanning_route(spec);
  const bool may_summarise = !plain_chain && size > kTiny && has_summaries(spec, method);
  if (!is_reducible(method) && spec.is_on_disk && size > SquareMatrix::kMostItems)
    return Route::kPasses;
  if (!is_reducible(method)) return may_summarise ? Route::kSummaries : Route::kClosestPairs;
  if (wants_scipys_ties) {
    const bool is_narrow = may_summarise && suits_kd_tree(size, spec.table.columns);
    return is_narrow ? Route::kSummariesOrChain : Route::kChain;
  }
  if (may_summarise) return Route::kSummaries;
  return method == Method::kWard && spec.table.values ? Route::kChain : Route::kLevels;
}

}  // namespace fastmva
