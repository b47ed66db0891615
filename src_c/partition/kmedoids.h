// k-medoids by FasterPAM (Schubert and Rousseeuw 2021, "Fast and eager k-medoids clustering").
#pragma once

#include "partition/api.h"

namespace fastmva::partitioning {

double kmedoids_bytes(Index size, Index k);
Index kmedoids(const Host& host, const SourceSpec& spec, Index k, const Index* medoids,
               const Starts& starts, const KMedoidsArrays& out);

}  // namespace fastmva::partitioning
