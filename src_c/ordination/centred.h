// Products with a centred table. Each strip of rows is centred in the cache, so nothing is copied.
#pragma once

#include "ordination/api.h"

namespace fastmva::ordination {

void summarise(const Host& host, const Centred& centred, double* out);
void cross(const Host& host, const Centred& a, const Centred* b, double* out);
void centre_and_cross(const Host& host, const View& a, const View* b, double* of_a, double* of_b,
                      double* out);
void times(const Host& host, const Centred& centred, const Table& vectors, double* out,
           double* extremes);
void gram_times(const Host& host, const Centred& centred, const Table& vectors, double* out);
void scale_columns(const Host& host, Index rows, Index columns, const double* factors,
                   double* values);

}  // namespace fastmva::ordination
