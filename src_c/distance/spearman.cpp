// Spearman's correlation between rows with missing cells. Each pair is ranked anew, among the
// columns that both have, but a row is sorted only once for many pairs.
#include <algorithm>

#include "distance/families.h"
#include "distance/real_metrics.h"

namespace fastmva {

namespace {

// The values that one row has, ascending, with their columns.
using SortedRow = std::vector<std::pair<double, Index>>;

class OmittingSpearman final : public Measure {
 public:
  explicit OmittingSpearman(Columns columns)
      : columns_(columns.count),
        weights_(columns.weights_or_ones()),
        correlation_(make_omitting_measure("correlation", 0, columns)) {}

  double cycles() const override { return 6.0 * columns_; }

  void rows_with_panels(Span<const double*> rows, const double* panels, double* const* out,
                        Index column, double*) const override {
    const Index cells = kLanes * columns_;
    Buffer<double> buffer((2 + 2 * kLanes) * cells);
    double *own = buffer.data(), *own_ranks = own + cells, *item_ranks = own_ranks + cells;
    double* by_row = item_ranks + kLanes * cells;
    SortedRow sorted_items[kWidth], sorted_rows[kLanes];
    for (int k = 0; k < kWidth; ++k)
      sort(panels + k / kLanes * cells + k % kLanes, sorted_items[k]);

    for (Index first = 0; first < rows.size(); first += kLanes) {
      const Index count = min<Index>(kLanes, rows.size() - first);
      pack_panel([&](Index r) { return rows[first + r]; }, count, columns_, own);
      for (Index r = 0; r < count; ++r) sort(own + r, sorted_rows[r]);
      for (int panel = 0; panel < kPanels; ++panel) {
        for (int lane = 0; lane < kLanes; ++lane)
          rank(sorted_items[panel * kLanes + lane], own, item_ranks + lane * cells);
        swap_lanes_with_panels(item_ranks, by_row);
        for (Index r = 0; r < count; ++r) {
          rank(sorted_rows[r], panels + panel * cells, own_ranks);
          correlation_->panel_with_panel(own_ranks, by_row + r * cells,
                                         out[first + r] + column + panel * kLanes, nullptr);
        }
      }
    }
  }

  void panel_with_panel(const double* a, const double* b, double* out, double*) const override {
    Buffer<double> ranks(2 * kLanes * columns_);
    SortedRow sorted;
    for (int lane = 0; lane < kLanes; ++lane) {
      sort(a + lane, sorted), rank(sorted, b, &ranks[0]);
      sort(b + lane, sorted), rank(sorted, a, &ranks[kLanes * columns_]);
      double entries[kLanes];
      correlation_->panel_with_panel(&ranks[0], &ranks[kLanes * columns_], entries, nullptr);
      out[lane] = entries[lane];
    }
  }

 private:
  void sort(const double* lane, SortedRow& sorted) const {
    sorted.clear();
    for (Index k = 0; k < columns_; ++k)
      if (!std::isnan(lane[k * kLanes])) sorted.emplace_back(lane[k * kLanes], k);
    std::sort(sorted.begin(), sorted.end());
  }

  // Writes a panel of the row's mid-ranks among the columns that each lane of `others` has.
  void rank(const SortedRow& row, const double* others, double* ranks) const {
    std::fill_n(ranks, kLanes * columns_, kNaN);
    Vec below{};
    for (std::size_t first = 0, last = 0; first < row.size(); first = last) {
      Vec tied{};
      for (; last < row.size() && row[last].first == row[first].first; ++last) {
        const Vec other = load(others + row[last].second * kLanes);
        tied += select(other == other, splat(weights_[row[last].second]), Vec{});
      }
      for (std::size_t k = first; k < last; ++k)
        store(ranks + row[k].second * kLanes, below + 0.5 * tied);
      below += tied;
    }
  }

  void swap_lanes_with_panels(const double* from, double* to) const {
    for (Index at = 0; at < kLanes * columns_; at += kLanes) {
      Vec square[kLanes];
      for (int p = 0; p < kLanes; ++p) square[p] = load(from + p * kLanes * columns_ + at);
      transpose(square);
      for (int p = 0; p < kLanes; ++p) store(to + p * kLanes * columns_ + at, square[p]);
    }
  }

  Index columns_;
  std::vector<double> weights_;  // how many columns each stands for
  std::unique_ptr<Measure> correlation_;
};

}  // namespace

std::unique_ptr<Measure> make_omitting_spearman_measure(Columns columns) {
  return std::make_unique<OmittingSpearman>(columns);
}

}  // namespace fastmva
