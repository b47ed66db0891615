// The families of measures that `make_measure` chooses among, each compiled apart.
#pragma once

#include "distance/measure.h"

namespace fastmva {

// A metric on the columns that both rows have; NaN marks the others.
std::unique_ptr<Measure> make_omitting_measure(std::string_view name, double p, Columns columns);

std::unique_ptr<Measure> make_omitting_spearman_measure(Columns columns);
std::unique_ptr<Measure> make_omitting_jensen_shannon_measure(Columns columns);

std::unique_ptr<Measure> make_gower_measure(Columns columns);

// On rows of RowForm::kEntropy or, without that `summary`, of RowForm::kShares.
std::unique_ptr<Measure> make_jensen_shannon_measure(Columns columns, bool has_summary);

}  // namespace fastmva
