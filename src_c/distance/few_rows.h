// A few rows against a table. Each part of the table is checked, brought into form and measured
// while it is in the cache, so the table is read once and never copied.
#pragma once

#include "base/team.h"
#include "distance/measure.h"
#include "distance/output.h"

namespace fastmva {

constexpr Index kFewRows = 16;

// `a` is in its form, and `b` takes it here. Returns whether every row of `b` could.
bool measure_few_rows(const Table& a, const Table& b, const MetricSpec& metric, RowForm form,
                      Team& team, Output& output);

}  // namespace fastmva
