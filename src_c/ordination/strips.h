// A few centred rows of a table, in the cache, and the products of such strips.
#pragma once

#include "ordination/api.h"
#include "ordination/stripes.h"

namespace fastmva::ordination {

// Rows [first, last) go to the top of `strip`, with zeros up to the next whole step of rows.
void fill_strip(const Centred& centred, Index first, Index last, Padded& strip);

// c = a b, for the top `rows` of a.
void multiply(Block a, Block b, Index rows, Block c);

// c += a'b, over the top `rows` of both. If a is b, tiles below the diagonal are skipped.
void add_cross(Block a, Block b, Index rows, Block c);

}  // namespace fastmva::ordination
