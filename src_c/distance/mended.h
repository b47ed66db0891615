// A quick measure, with a careful one for the pairs that it cannot be trusted with.
#pragma once

#include "distance/measure.h"

namespace fastmva {

// Trusts the quick measure's entries that lie strictly between `low` and `high`.
class Mended final : public Measure {
 public:
  Mended(std::unique_ptr<Measure> quick, std::unique_ptr<Measure> careful, double low, double high)
      : quick_(std::move(quick)), careful_(std::move(careful)), low_(low), high_(high) {}

  double cycles() const override { return quick_->cycles(); }

  void rows_with_panels(Span<const double*> rows, const double* panels, double* const* out,
                        Index column, double*) const override {
    quick_->rows_with_panels(rows, panels, out, column, nullptr);
    for (Index r = 0; r < rows.size(); ++r)
      mend<kPanels>(out[r] + column, [&](double* again) {
        careful_->rows_with_panels(rows.slice(r, r + 1), panels, &again, 0, nullptr);
      });
  }

  void panel_with_panel(const double* a, const double* b, double* out, double*) const override {
    quick_->panel_with_panel(a, b, out, nullptr);
    mend<1>(out, [&](double* again) { careful_->panel_with_panel(a, b, again, nullptr); });
  }

 private:
  // Trusted entries stay, so that no entry depends on its neighbours.
  template <int Vectors, class Redo>
  void mend(double* entries, Redo redo) const {
    unsigned trusted = (1u << kLanes) - 1;
    for (int k = 0; k < Vectors * kLanes; k += kLanes)
      trusted &= lanes_below(splat(low_), load(entries + k)) &
                 lanes_below(load(entries + k), splat(high_));
    if (trusted == (1u << kLanes) - 1) return;
    double again[Vectors * kLanes];
    redo(again);
    for (int k = 0; k < Vectors * kLanes; ++k)
      if (!(low_ < entries[k] && entries[k] < high_)) entries[k] = again[k];
  }

  std::unique_ptr<Measure> quick_, careful_;
  double low_, high_;
};

}  // namespace fastmva
