// The table, packed once for every fit, and the passes over it.
#pragma once

#include "partition/mixtures/densities.h"
#include "partition/mixtures/sums.h"

namespace fastmva::mixtures {

struct Expectation {
  Likelihood likelihood;
  Moments moments;
};

// A rough cost of one pass.
inline double pass_cycles(Index rows, Index k, Form form) {
  return double(rows) * k * (form.width() + 6 * form.d + 30) / (2 * kLanes);
}

class Rows {
 public:
  // Means are measured from `origin`.
  Rows(const WeightedTable& data, const double* origin, const Fitters& crew);

  Index count() const { return count_; }
  Index columns() const { return d_; }

  // The moments of k groups. Without labels, all rows are in the first.
  Moments summarise(const Index* labels, Index k, Form form, const Fitters& crew) const;

  // One pass for the E-step and the moments that it implies.
  Expectation expect(const Densities& densities, bool classify, const Fitters& crew) const;

  // The same under a common covariance, without a product of columns: the scatter within the
  // components is that of the `whole` table less that between them, and is shared out by size.
  Expectation expect_pooled(const Densities& densities, const Moments& whole, bool classify,
                            const Fitters& crew) const;

 private:
  template <class Assign>
  Expectation gather(const Stack& centres, Products products, const Fitters& crew,
                     Assign assign) const;
  Chunk chunk_at(Index first_row) const;

  const Index count_, d_;
  Buffer<double> values_, weights_;
};

}  // namespace fastmva::mixtures
