// Agglomeration on a source of dissimilarities, one merge at a time.
#pragma once

#include "hierarchy/linkage/job.h"
#include "hierarchy/neighbours/shortlists.h"

namespace fastmva {

// Whether the closest pairs of this source start from its shortlists.
bool sweeps_first(const Source& source);

// By the chain, or from the queue of closest pairs. Any `first_lists` are exact, and their entries
// admitted.
void merge_singly(Source& source, Units units, Shortlists first_lists, Job& job);

}  // namespace fastmva
