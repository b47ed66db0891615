// Products with a centred table. Each strip of rows is centred in the cache, so nothing is copied.
#pragma once

#include "ordination/api.h"

namespace fastmva::ordination {

void summarise(const Host& host, const Centred& centred, double* out);
void gram(const Host& host, const Centred& centred, double* out);
void times(const Host& host, const Centred& centred, const Table& vectors, double* out);
void gram_times(const Host& host, const Centred& centred, const Table& vectors, double* out);

}  // namespace fastmva::ordination
