// Agglomeration on a source of dissimilarities, many merges at a time.
#pragma once

#include "hierarchy/linkage/job.h"
#include "hierarchy/neighbours/shortlists.h"

namespace fastmva {

// For reducible linkages. Each level sweeps its source into shortlists, makes the merges that those
// prove, and folds the source into a much smaller one. The chain takes over when that stops paying.
// `first_lists` spare the first sweep, if they are not empty.
void merge_by_levels(Source& source, Units units, Shortlists first_lists, Job& job);

}  // namespace fastmva
