#include "distance/euclidean.h"

#include <string_view>

#include "distance/row_forms.h"
#include "distance/sieve.h"

namespace fastmva {

namespace {

// In narrower tables differences cost no more, and give SciPy's bits.
constexpr Index kWideTable = 24;
constexpr Index kScreenedTable = 5;

}  // namespace

bool suits_inner_products(const Table& a, const Table& b, const MetricSpec& metric, Team& team) {
  const std::string_view name = metric.name;
  const bool repays_packing = min(a.rows, b.rows) >= 32 && a.rows * b.rows >= 200 * 200;
  return (name == "euclidean" || name == "sqeuclidean") && !metric.weights && !metric.root &&
         !metric.in_order && repays_packing && a.columns >= kScreenedTable &&
         in_all_rows(a, is_moderate, team) &&
         (is_within(b, a) || in_all_rows(b, is_moderate, team));
}

EuclideanObservations::EuclideanObservations(const Table& a, const Table& b,
                                             const MetricSpec& metric, Team& team)
    : Observations(a, b, metric, make_measure(metric.name, 0, {a.columns, nullptr}, true)),
      takes_root_(std::string_view(metric.name) == "euclidean") {
  if (a.columns >= kWideTable) exact_.emplace(a, b, team);
}

bool EuclideanObservations::prepare_screen(Team& team) {
  if (!rough_) rough_.emplace(a_, b_, team);
  return true;
}

void EuclideanObservations::read(Items rows, Index left, Index right, Tile& tile) const {
  exact_ ? read_by(*exact_, rows, left, right, tile) : Observations::read(rows, left, right, tile);
}

void EuclideanObservations::screen(Items rows, Index left, Index right, Tile& tile) const {
  read_by(*rough_, rows, left, right, tile);
}

void EuclideanObservations::sift(Items rows, Index left, Index right, Sieve& sieve,
                                 Tile& tile) const {
  const auto reach_of = [&](Index i) {
    return InnerProducts<float>::Reach{sieve.radii[i] * (takes_root_ ? sieve.radii[i] : 1)};
  };
  rough_->sift(rows, left, right, tile, reach_of, [&](Index i, Index j, double squared) {
    sieve.add(i, j,
              squared < 0   ? by_differences(i, j)
              : takes_root_ ? std::sqrt(squared)
                            : squared);
  });
}

void EuclideanObservations::read_pairs(Items a, Items b, double* out, Tile& tile) const {
  if (!exact_) return Observations::read_pairs(a, b, out, tile);
  for (Index k = 0; k < a.size(); ++k) out[k] = by_differences(a[k], b[k]);
}

template <class T>
void EuclideanObservations::read_by(const InnerProducts<T>& products, Items rows, Index left,
                                    Index right, Tile& tile) const {
  const bool takes_root = takes_root_;
  const auto finish = [=](Vec squared, Index, Index) {
    return takes_root ? sqrt(squared) : squared;
  };
  const auto mend = [&](Index r, Index j) { tile.own_row(r)[j] = by_differences(rows[r], j); };
  products.read(rows, left, right, tile, finish, mend);
}

double EuclideanObservations::by_differences(Index i, Index j) const {
  const double squared = squared_distance(a_.row(i), b_.row(j), a_.columns);
  return takes_root_ ? std::sqrt(squared) : squared;
}

}  // namespace fastmva
