// Bringing rows into the form that a metric's kernel takes (see RowForm).
#pragma once

#include "base/team.h"
#include "distance/api.h"

namespace fastmva {

bool is_finite(const Table& table);

// For the forms that change a row. Returns whether every row could take it.
bool transform_rows(const Table& table, const RowTransform& how, double* out, Team& team);

// The same for one panel, which has room for the form's columns.
bool transform_panel(double* cells, Index columns, RowForm form);

bool transform(const Host& host, const Table& table, const RowTransform& how, double* out);
void pack(const Host& host, const void* cells, Index rows, Index bytes, bool is_packed,
          double* out);

}  // namespace fastmva
