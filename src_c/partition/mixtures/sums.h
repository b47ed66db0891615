// Weighted sums of the rows and of their products, from which the moments follow.
#pragma once

#include "partition/mixtures/chunk.h"
#include "partition/mixtures/fitters.h"
#include "partition/mixtures/mixture.h"

namespace fastmva::mixtures {

// Which products of columns are summed.
enum class Products { kNone, kSquares, kAll };

// Each component's sums are taken about a centre near its mean, so that nothing cancels.
class Sums {
 public:
  Sums(const Stack& centres, Products products);

  // The values of working space that `add` needs.
  Index room() const;
  void add(const Chunk& chunk, Scores memberships, double* room, const Fitters& crew);
  void add(const Sums& other);

  Moments moments() const;

 private:
  const Stack& centres_;
  const Products products_;
  // With x a centred row and y = (1, x): the sum of y and then that of the squares of x, or else
  // the upper triangle of the sum of yy', in rows of `stride_`.
  const Index stride_;
  Stack sums_;
};

}  // namespace fastmva::mixtures
