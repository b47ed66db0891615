// Bringing rows into the form that a metric's kernel takes (see RowForm).
#pragma once

#include "base/team.h"
#include "distance/api.h"

namespace fastmva {

bool is_finite(const Table& table);

// Whether a test of tables holds for every part of this one.
inline bool in_all_rows(const Table& table, bool (*holds)(const Table&), Team& team) {
  constexpr Index kPart = 1 << 16;
  if (table.rows * table.columns <= kPart) return holds(table);
  std::atomic<bool> always{true};
  team.run_ranges(table.rows * table.columns, kPart, 0.5 * table.rows * table.columns,
                  [&](Index first, Index last, int) {
                    if (!holds({table.values + first, 1, last - first})) always = false;
                  });
  return always;
}

// For the forms that change a row. Returns whether every row could take it.
bool transform_rows(const Table& table, const RowTransform& how, double* out, Team& team);

// The same for one panel, which has room for the form's columns.
bool transform_panel(double* cells, Index columns, RowForm form);

bool transform(const Host& host, const Table& table, const RowTransform& how, double* out);
void pack(const Host& host, const void* cells, Index rows, Index bytes, bool is_packed,
          double* out);

}  // namespace fastmva
