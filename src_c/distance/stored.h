// A matrix in memory as a source. It is read where it lies, and never changed.
#pragma once

#include "distance/source.h"

namespace fastmva {

std::unique_ptr<Source> make_stored_source(const Matrix& matrix, bool is_on_disk = false);

}  // namespace fastmva
