// What a fitted mixture says of each row of a table.
#pragma once

#include "partition/mixtures/api.h"

namespace fastmva::mixtures {

bool predict(const Host& host, const Table& table, Index k, const MixtureArrays& parameters,
             bool diagonal, const MixturePredictions& out);

}  // namespace fastmva::mixtures
