#include "hierarchy/routes.h"

#include "hierarchy/linkage/summaries.h"
#include "hierarchy/neighbours/kd_tree.h"

namespace fastmva {

namespace {

// Up to this many items, a matrix is quicker than summaries.
constexpr Index kTiny = 800;

bool has_summaries(const SourceSpec& spec, Method method) {
  if (!spec.table.values) return false;
  const std::string_view metric = spec.metric.name;
  const bool is_linear = is_geometric(method)
                             ? metric == "euclidean"
                             : method == Method::kAverage && metric == "sqeuclidean";
  return is_linear && suits_summaries(spec.table, spec.metric.weights);
}

}  // namespace

Route choose_route(const SourceSpec& spec, Method method, bool plain_chain) {
  const Index size = size_of(spec);
  const bool wants_scipys_ties = plain_chain || size <= kSmall;
  if (method == Method::kSingle) {
    if (wants_scipys_ties) return Route::kPrim;
    return tree_metric(spec) ? Route::kBoruvkaOnTree : Route::kBoruvkaOnShortlists;
  }
  const bool may_summarise = !plain_chain && size > kTiny && has_summaries(spec, method);
  if (!is_reducible(method)) return may_summarise ? Route::kSummaries : Route::kClosestPairs;
  if (wants_scipys_ties) {
    const bool is_narrow = may_summarise && suits_kd_tree(size, spec.table.columns);
    return is_narrow ? Route::kSummariesOrChain : Route::kChain;
  }
  if (may_summarise) return Route::kSummaries;
  return method == Method::kWard && spec.table.values ? Route::kChain : Route::kLevels;
}

}  // namespace fastmva
