#include "distance/sparse.h"

#include <algorithm>
#include <optional>

#include "distance/binary.h"

namespace fastmva {

namespace {

using Word = std::uint64_t;
using RowNumbers = Span<double>;

// Rows are spread out this many at a time, beside the items of their panels.
constexpr Index kRowsAtOnce = 16;

template <class Visit>
FASTMVA_INLINE void for_each_value(const SparseRows& table, double number, Visit visit) {
  table.for_each_value(static_cast<Index>(number), visit);
}

// The columns in which a few rows have values, numbered in order. Spread over only those, the rows
// are small enough to be dense.
class UsedColumns {
 public:
  static Index workspace(const SparseRows& table) {
    return round_up(2 * divide_up(table.columns, 64), kLanes);
  }

  UsedColumns(const SparseRows& table, RowNumbers some, RowNumbers others, double* workspace)
      : table_(table),
        words_(divide_up(table.columns, 64)),
        used_(reinterpret_cast<Word*>(workspace)),
        before_(used_ + words_) {
    std::fill_n(used_, words_, 0);
    for (const RowNumbers& rows : {some, others})
      for (const double row : rows)
        for_each_value(table, row,
                       [&](Word column, double) { used_[column / 64] |= Word{1} << column % 64; });
    for (Index word = 0; word < words_; ++word)
      before_[word] = count_, count_ += popcount(used_[word]);
  }

  Index count() const { return count_; }
  bool has(Word column) const { return used_[column / 64] >> column % 64 & 1; }
  Index place(Word column) const {
    return before_[column / 64] + popcount(used_[column / 64] & ((Word{1} << column % 64) - 1));
  }

  // Writes panels of `lanes` rows each, and `depth` columns.
  void spread(RowNumbers rows, Index lanes, Index depth, double* out) const {
    std::fill_n(out, rows.size() * depth, 0.0);
    for (Index r = 0; r < rows.size(); ++r) {
      double* lane = out + r / lanes * lanes * depth + r % lanes;
      for_each_value(table_, rows[r],
                     [&](Index column, double value) { lane[place(column) * lanes] = value; });
    }
  }

  // The used columns, and one for all the others if there are any.
  Index depth() const { return min(count_ + 1, table_.columns); }

  // Writes the weights of those. A negative one marks a column in which zeros do not count.
  void gather(const double* weights, double total, double* out) const {
    Index k = 0;
    for (Index word = 0; word < words_; ++word)
      for_each_bit(used_[word], [&](int bit) {
        total -= max(out[k++] = weights ? weights[64 * word + bit] : 1, 0.0);
      });
    out[k] = max(total, 0.0);
  }

 private:
  const SparseRows& table_;
  Index words_, count_ = 0;
  Word *used_, *before_;
};

// Runs the dense kernel on the used columns, and one of zeros that stands for all the others.
class SparseMeasure : public Measure {
 public:
  SparseMeasure(const MetricSpec& spec, std::string_view kernel, bool moderate)
      : table_(*spec.sparse),
        kernel_(kernel),
        p_(spec.p),
        weights_(spec.weights),
        total_weight_(Columns{table_.columns, weights_}.total_weight()),
        moderate_(moderate) {
    Index longest = 0;
    for (Index i = 0; i < table_.rows; ++i)
      longest = max(longest, table_.starts[i + 1] - table_.starts[i]);
    most_columns_ = min(table_.columns, (kWidth + kRowsAtOnce) * longest) + 1;
  }

  double cycles() const override { return cycles_per_sparse_pair(table_); }
  Index workspace() const override {
    return UsedColumns::workspace(table_) + (kWidth + kRowsAtOnce + 1) * most_columns_;
  }

  void rows_with_panels(Span<const double*> rows, const double* panels, double* const* out,
                        Index column, double* workspace) const override {
    for (Index first = 0; first < rows.size(); first += kRowsAtOnce) {
      const Index count = min(kRowsAtOnce, rows.size() - first);
      double numbers[kRowsAtOnce];
      for (Index r = 0; r < count; ++r) numbers[r] = *rows[first + r];
      const Block block = spread({numbers, count}, 1, {panels, kWidth}, workspace);
      const double* dense_rows[kRowsAtOnce];
      for (Index r = 0; r < count; ++r) dense_rows[r] = block.left + r * block.depth;
      block.measure->rows_with_panels({dense_rows, count}, block.right, out + first, column,
                                      nullptr);
    }
  }

  void panel_with_panel(const double* a, const double* b, double* out,
                        double* workspace) const override {
    const Block block = spread({a, kLanes}, kLanes, {b, kLanes}, workspace);
    block.measure->panel_with_panel(block.left, block.right, out, nullptr);
  }

 protected:
  const SparseRows table_;

 private:
  struct Block {
    const double *left, *right;
    Index depth;
    std::unique_ptr<Measure> measure;
  };

  Block spread(RowNumbers rows, Index lanes, RowNumbers items, double* workspace) const {
    const UsedColumns used(table_, rows, items, workspace);
    const Index depth = used.depth();
    double* right = workspace + UsedColumns::workspace(table_);
    double* left = right + items.size() * depth;
    double* weights = left + rows.size() * depth;
    used.spread(items, kLanes, depth, right);
    used.spread(rows, lanes, depth, left);
    used.gather(weights_, total_weight_, weights);
    return {left, right, depth, make_measure(kernel_, p_, {depth, weights}, moderate_)};
  }

  std::string_view kernel_;
  double p_;
  const double* weights_;
  double total_weight_;
  bool moderate_;
  Index most_columns_;
};

// Euclidean distances and binary coefficients follow from inner products, which need only the
// columns that two rows share.
class SparseProducts final : public SparseMeasure {
 public:
  SparseProducts(const MetricSpec& spec, std::string_view kernel)
      : SparseMeasure(spec, kernel, true), takes_root_(kernel == "euclidean"), norms_(table_.rows) {
    if (strip(kernel, "binary ")) coefficient_.emplace(kernel);
    for (Index i = 0; i < table_.rows; ++i)
      for_each_value(table_, double(i), [&](Index, double value) { norms_[i] += value * value; });
  }

  void rows_with_panels(Span<const double*> rows, const double* items, double* const* out,
                        Index column, double* workspace) const override {
    const UsedColumns used(table_, {items, kWidth}, {items, 0}, workspace);
    double* panel = workspace + UsedColumns::workspace(table_);
    used.spread({items, kWidth}, kWidth, used.count(), panel);
    double item_norms[kWidth];
    for (int k = 0; k < kWidth; ++k) item_norms[k] = norms_[Index(items[k])];
    for (Index r = 0; r < rows.size(); ++r) {
      Vec products[kPanels] = {};
      for_each_value(table_, *rows[r], [&](Index place, double value) {
        if (!used.has(place)) return;
        const double* cells = panel + used.place(place) * kWidth;
        FASTMVA_UNROLL
        for (int v = 0; v < kPanels; ++v) products[v] += value * load(cells + v * kLanes);
      });
      for (int v = 0, k = 0; v < kPanels; ++v, k += kLanes)
        store(out[r] + column + k,
              finish(products[v], Index(*rows[r]), items + k, load(item_norms + k)));
    }
  }

 private:
  Vec finish(Vec products, Index row, const double* items, Vec item_norms) const {
    const Vec norm = splat(norms_[row]);
    if (coefficient_)
      return coefficient_->from_margins(products, norm, item_norms, double(table_.columns));
    Vec squared = norm + item_norms - 2.0 * products;
    // Pairs that have lost over four bits to cancellation are measured again.
    for_each_bit(lanes_below(16.0 * squared, norm + item_norms),
                 [&](int lane) { squared[lane] = by_differences(row, Index(items[lane])); });
    return takes_root_ ? sqrt(squared) : squared;
  }

  double by_differences(Index i, Index j) const {
    const Index x_end = table_.starts[i + 1], y_end = table_.starts[j + 1];
    double sum = 0;
    for (Index x = table_.starts[i], y = table_.starts[j]; x < x_end || y < y_end;) {
      const Index x_place = x < x_end ? table_.places[x] : table_.columns;
      const Index y_place = y < y_end ? table_.places[y] : table_.columns;
      const double gap = (x_place <= y_place ? table_.values[x++] : 0) -
                         (y_place <= x_place ? table_.values[y++] : 0);
      sum += gap * gap;
    }
    return sum;
  }

  bool takes_root_;
  std::optional<Coefficient> coefficient_;
  std::vector<double> norms_;  // squared
};

}  // namespace

std::unique_ptr<Measure> make_sparse_measure(const MetricSpec& spec) {
  std::string_view kernel = spec.name;
  strip(kernel, "sparse ");
  const Span<double> values(spec.sparse->values, spec.sparse->starts[spec.sparse->rows]);
  const bool moderate = is_moderate({values.begin(), 1, values.size()});
  const bool is_euclidean = moderate && (kernel == "euclidean" || kernel == "sqeuclidean");
  const bool counts_ones =
      kernel.rfind("binary ", 0) == 0 &&
      std::all_of(values.begin(), values.end(), [](double x) { return x == 1; });
  if (!spec.weights && (is_euclidean || counts_ones))
    return std::make_unique<SparseProducts>(spec, kernel);
  return std::make_unique<SparseMeasure>(spec, kernel, moderate);
}

}  // namespace fastmva
