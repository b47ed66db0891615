// Euclidean and squared Euclidean distances in large tables, by inner products where those pay.
#pragma once

#include <optional>

#include "distance/inner_products.h"
#include "distance/observations.h"

namespace fastmva {

bool suits_inner_products(const Table& a, const Table& b, const MetricSpec& metric, Team& team);

// Lanes run along the rows, so this is fast for a single pair, but adds in no plain order.
inline double squared_distance(const double* x, const double* y, Index columns) {
  Vec even{}, odd{};
  Index k = 0;
  for (; k + 2 * kLanes <= columns; k += 2 * kLanes) {
    const Vec first = load(x + k) - load(y + k),
              second = load(x + k + kLanes) - load(y + k + kLanes);
    even = multiply_add(first, first, even);
    odd = multiply_add(second, second, odd);
  }
  for (; k < columns; k += kLanes) {
    const Vec gap = load_first(x + k, columns - k) - load_first(y + k, columns - k);
    even = multiply_add(gap, gap, even);
  }
  return sum_of(even + odd);
}

class EuclideanObservations final : public Observations {
 public:
  EuclideanObservations(const Table& a, const Table& b, const MetricSpec& metric, Team& team);

  void read(Items rows, Index left, Index right, Tile& tile) const override;
  void read_pairs(Items a, Items b, double* out, Tile& tile) const override;
  bool prepare_screen(Team& team) override;
  void screen(Items rows, Index left, Index right, Tile& tile) const override;
  void sift(Items rows, Index left, Index right, Sieve& sieve, Tile& tile) const override;

 private:
  template <class T>
  void read_by(const InnerProducts<T>& products, Items rows, Index left, Index right,
               Tile& tile) const;
  double by_differences(Index i, Index j) const;

  const bool takes_root_;
  std::optional<InnerProducts<double>> exact_;
  std::optional<InnerProducts<float>> rough_;
};

}  // namespace fastmva
