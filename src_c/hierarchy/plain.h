// Tables whose distances can be measured as they stand, in less time than a source would take.
#pragma once

#include <string_view>

#include "distance/measure.h"

namespace fastmva {

constexpr Index kMostPlainColumns = 32;

inline bool is_plain_table(const SourceSpec& spec) {
  const MetricSpec& metric = spec.metric;
  return spec.table.values && spec.table.columns <= kMostPlainColumns && !metric.weights &&
         !metric.sparse && !metric.root && std::string_view(metric.name) == "euclidean" &&
         is_moderate(spec.table);
}

}  // namespace fastmva
