// From a kernel's name to its measure.
#include <stdexcept>

#include "distance/binary.h"
#include "distance/families.h"
#include "distance/mahalanobis.h"
#include "distance/mended.h"
#include "distance/real_metrics.h"
#include "distance/sparse.h"

namespace fastmva {

Magnitudes magnitudes_of(const Table& table) {
  const Index count = table.rows * table.columns;
  Vec smallest = splat(1.0), largest{};
  for (Index k = 0; k < count; k += kLanes) {
    const Vec size = abs(load_first(table.values + k, count - k));
    smallest = min(select(size > 0.0, size, splat(1.0)), smallest);
    largest = max(size, largest);
  }
  return {min_of(smallest), max_of(largest)};
}

bool is_moderate(const Table& table) {
  const auto [smallest, largest] = magnitudes_of(table);
  return smallest > 1 / kModerate && largest < kModerate;
}

std::unique_ptr<Measure> make_measure(const MetricSpec& spec, const Table& a, const Table& b) {
  if (spec.root) return make_mahalanobis_measure(spec, a, b);
  if (spec.sparse) return make_sparse_measure(spec);
  return make_measure(spec.name, spec.p, {a.columns, spec.weights}, are_moderate(a, b));
}

std::unique_ptr<Measure> make_measure(std::string_view name, double p, Columns columns,
                                      bool moderate) {
  // `quick` is right whenever its answer lies between `low` and `high`.
  const auto guarded = [&](auto quick, auto careful, double low,
                           double high) -> std::unique_ptr<Measure> {
    if (columns.weights && !is_moderate({columns.weights, 1, columns.count}))
      return columns.weighted(careful);
    if (moderate) return columns.measure(quick);
    return std::make_unique<Mended>(columns.measure(quick), columns.weighted(careful), low, high);
  };
  if (name == "euclidean") return guarded(Euclidean{}, RescaledEuclidean{}, 0x1p-400, kInfinity);
  if (name == "sqeuclidean") return columns.measure(SquaredEuclidean{});
  if (name == "cityblock") return columns.measure(Cityblock{});
  if (name == "chebyshev") return columns.unweighted(Chebyshev{});
  if (name == "hamming") return columns.measure(Hamming{{}, columns.total_weight()});
  if (name == "canberra")
    return moderate ? columns.measure(Canberra<false>{}) : columns.weighted(Canberra<true>{});
  if (name == "braycurtis") return guarded(BrayCurtis{}, Rescaled<BrayCurtis>{}, -1, kInfinity);
  if (name == "tanimoto")
    return moderate ? columns.measure(Tanimoto{}) : columns.weighted(Rescaled<Tanimoto>{});
  if (name == "minkowski") {
    const Minkowski any_power{{}, p};
    if (p == 1.5) return guarded(SmallPower<3>{}, any_power, 0x1p-250, 0x1p300);
    if (p == 3) return guarded(SmallPower<6>{}, any_power, 0x1p-250, 0x1p300);
    return columns.weighted(any_power);
  }
  if (name == "jensenshannon") return make_jensen_shannon_measure(columns, false);
  if (name == "summarised jensenshannon") return make_jensen_shannon_measure(columns, true);
  if (name == "gower") return make_gower_measure(columns);
  if (strip(name, "omitting ")) return make_omitting_measure(name, p, columns);
  if (strip(name, "packed ")) return make_packed_measure(Coefficient(name), p, columns);
  if (strip(name, "binary ")) return make_counting_measure(Coefficient(name), columns);
  throw std::invalid_argument("no kernel for this metric");
}

}  // namespace fastmva
