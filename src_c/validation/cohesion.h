// How well each item sits in its cluster.
#pragma once

#include "validation/api.h"

namespace fastmva::validation {

// Rousseeuw (1987), "Silhouettes: a graphical aid to the interpretation and validation of cluster
// analysis".
void silhouettes(const Host& host, const SourceSpec& spec, Partitions partitions,
                 double spare_bytes, double* widths, Index* neighbors);

void sums_within(const Host& host, const SourceSpec& spec, const Index* labels, double spare_bytes,
                 double* sums);

}  // namespace fastmva::validation
