// Agglomeration on a source of dissimilarities, one merge at a time.
#pragma once

#include "hierarchy/linkage/job.h"

namespace fastmva {

// By the chain, or from the queue of closest pairs.
void merge_singly(Source& source, Units units, Job& job);

}  // namespace fastmva
