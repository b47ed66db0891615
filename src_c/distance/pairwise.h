// Writing distances out: all pairs in one set of items, or all pairs between two.
#pragma once

#include "distance/source.h"

namespace fastmva {

// Each returns whether every value written is finite.
bool write_condensed(const Source& source, Team& team, const Matrix& condensed);
bool pdist(const Host& host, const SourceSpec& spec, Steps steps, const Matrix& out);
bool cdist(const Host& host, const Table& a, const Table& b, const MetricSpec& metric, Steps steps,
           void* out, bool is_float32);

}  // namespace fastmva
