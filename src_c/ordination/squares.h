// Products with the matrix of squared dissimilarities, in one sweep of its upper triangle.
#pragma once

#include "ordination/api.h"

namespace fastmva::ordination {

double squares_times(const Host& host, const SourceSpec& spec, double weight, double constant,
                     const Table& vectors, double* out);

}  // namespace fastmva::ordination
