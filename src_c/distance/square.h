// Square matrices: to and from condensed form, and what kind of matrix one is.
#pragma once

#include "distance/api.h"

namespace fastmva {

void condense(const Host& host, const void* square, Index size, int bytes, void* condensed);
void expand(const Host& host, const void* condensed, Index size, int bytes, void* square);
SquareSurvey survey(const Host& host, const Matrix& square);

}  // namespace fastmva
