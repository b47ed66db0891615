// What linkages need of a matrix on disk, each in one pass from its first row to its last.
#pragma once

#include "hierarchy/linkage/groups.h"
#include "hierarchy/merges.h"

namespace fastmva {

// As Source::read_row, for each of the ascending `items`. They are all among `others`.
void read_rows_in_order(const Source& source, Items items, Items others, double* const* rows,
                        Team& team);

// Sets each height to the distance between the groups a and b.
void measure_in_order(const Source& source, const Groups& groups, Method method, Merges& pairs,
                      Team& team);

// As `fold_stored`, into a matrix that is not the source's.
void fold_in_order(const Source& source, const Groups& groups, Method method, double* condensed,
                   Team& team);

}  // namespace fastmva
