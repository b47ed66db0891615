// Closest pairs from a matrix on disk, whose columns cannot be looked up one at a time.
//
// When a merge needs a unit's row, one pass over the matrix fetches it, and with it the rows that
// the coming merges are likeliest to need. A wrong guess costs another pass, and changes no result.
#pragma once

#include "hierarchy/linkage/job.h"
#include "hierarchy/neighbours/shortlists.h"

namespace fastmva {

// Checks the entries. Runs to the end, or until its rows fill the budget.
Outcome merge_from_disk(const Source& source, const Shortlists& lists, const Units& units,
                        Job& job);

// The budget within which it always reaches the end.
double most_bytes_from_disk(Index count);

}  // namespace fastmva
