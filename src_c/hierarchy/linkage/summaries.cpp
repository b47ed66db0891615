#include "hierarchy/linkage/summaries.h"

namespace fastmva {

namespace {

std::vector<double> roots_of(const double* weights, Index columns) {
  std::vector<double> roots(round_up(columns, kLanes), 1);
  for (Index k = 0; weights && k < columns; ++k) roots[k] = std::sqrt(weights[k]);
  return roots;
}

}  // namespace

bool suits_summaries(const Table& table, const double* weights) {
  const double reach = farthest_from(table.row(0), table, roots_of(weights, table.columns).data());
  return reach == 0 || (reach > 0x1p-200 && reach < 0x1p400);
}

Summaries::Summaries(const Table& table, const double* weights, const Units& units, Method method)
    : table_(table),
      method_(method),
      offsets_(units.count() / 2 * table.columns),
      factors_(roots_of(weights, table.columns)),
      no_offset_(table.columns),
      sizes_(units.sizes),
      traits_(units.count()) {
  centres_.reserve(units.count());
  for (const Index leaf : units.leaves) centres_.push_back({table.row(leaf), no_offset_.data()});
  if (method == Method::kWard)
    for (Index k = 0; k < count(); ++k) traits_[k] = 0.5 / sizes_[k];
}

// Calls use(column, vector) along the difference of two centres, and returns their S.
template <class Use>
FASTMVA_INLINE double Summaries::for_each_gap(Point x, Point y, Use use) const {
  Vec squares{};
  for (Index k = 0; k < columns(); k += kLanes) {
    const auto at = [&](const double* row) { return load_first(row + k, columns() - k); };
    const Vec gap = (at(x.row) - at(y.row)) + (at(x.offset) - at(y.offset));
    const Vec stretched = gap * load(&factors_[k]);
    squares = multiply_add(stretched, stretched, squares);
    use(k, gap);
  }
  return sum_of(squares);
}

double Summaries::squared_gap(Point x, Point y) const {
  return for_each_gap(x, y, [](Index, Vec) {});
}

double Summaries::distance(Index a, Index b) const {
  return weigh(squared_gap(centres_[a], centres_[b]), traits_[a], traits_[b]);
}

double Summaries::root_distance(Index a, Index b) const {
  if (const double squared = distance(a, b); squared > kLeastWholeSquare) return std::sqrt(squared);
  constexpr double kLens = 0x1p600;
  Vec squares{};
  for_each_gap(centres_[a], centres_[b], [&](Index k, Vec gap) {
    const Vec magnified = gap * load(&factors_[k]) * kLens;
    squares = multiply_add(magnified, magnified, squares);
  });
  return std::sqrt(weigh(sum_of(squares), traits_[a], traits_[b])) / kLens;
}

void Summaries::merge(Index a, Index b, double) {
  const double share = method_ == Method::kMedian ? 0.5 : sizes_[a] / (sizes_[a] + sizes_[b]);
  // The side with an offset keeps it, so only a merge of two rows takes a new one.
  const bool keeps_a = centres_[b].offset == no_offset_.data();
  const Index kept = keeps_a ? a : b, other = keeps_a ? b : a;
  const double* old = centres_[kept].offset;
  double* offset = old == no_offset_.data() ? &offsets_[offsets_used_++ * columns()]
                                            : &offsets_[old - offsets_.data()];
  const double pull = keeps_a ? 1 - share : share;
  const double squared = for_each_gap(centres_[other], centres_[kept], [&](Index k, Vec gap) {
    store_first(offset + k, columns() - k, load_first(old + k, columns() - k) + pull * gap);
  });
  centres_[b] = {centres_[kept].row, offset};
  sizes_[b] += sizes_[a];
  if (method_ == Method::kWard) traits_[b] = 0.5 / sizes_[b];
  if (method_ == Method::kAverage)
    traits_[b] = share * traits_[a] + (1 - share) * (traits_[b] + share * squared);
}

void Summaries::keep(Items clusters) {
  centres_ = gather(centres_, clusters);
  sizes_ = gather(sizes_, clusters);
  traits_ = gather(traits_, clusters);
}

double Summaries::nearest_trait() const {
  const auto [least, greatest] = std::minmax_element(traits_.begin(), traits_.end());
  return method_ == Method::kWard ? *greatest : *least;
}

}  // namespace fastmva
