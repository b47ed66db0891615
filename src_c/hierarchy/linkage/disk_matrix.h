// Closest pairs from a matrix on disk, whose columns cannot be looked up one at a time.
//
// When a merge needs a unit's row, one pass over the matrix fetches it, and with it the rows that
// the coming merges are likeliest to need. A wrong guess costs another pass, and changes no result.
#pragma once

#include "hierarchy/linkage/job.h"
#include "hierarchy/neighbours/shortlists.h"

namespace fastmva {

// Runs to the end, or until its rows fill the budget.
Outcome merge_from_disk(const Source& source, const Shortlists& lists, const Units& units,
                        Job& job);

// Checks the entries, unless `first_lists` are given, and runs to the end.
void merge_in_passes(Source& source, Units units, Shortlists first_lists, Job& job);

}  // namespace fastmva
