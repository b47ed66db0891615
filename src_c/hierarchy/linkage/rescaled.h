// A source with its entries multiplied by a power of two, and then squared if the rule wants that.
#pragma once

#include "distance/source.h"

namespace fastmva {

class RescaledSource final : public Source {
 public:
  RescaledSource(const Source& source, double scale, bool squares)
      : Source({source.size(), min<Index>(source.width(), 1024), source.cycles(),
                source.is_computed(), source.is_on_disk()}),
        source_(source),
        scale_(scale),
        squares_(squares) {}

  void read(Items rows, Index left, Index right, Tile& tile) const override {
    Tile& given = tile.workspace<Tile>();
    source_.read(rows, left, right, given);
    tile.make_room(rows.size(), left, right);
    for (Index r = 0; r < rows.size(); ++r) {
      const Index from = is_computed() ? left : max(left, rows[r] + 1);
      const double* next_row = given.row(min(r + 1, rows.size() - 1));
      apply(given.row(r) + from, right - from, tile.own_row(r) + from, next_row + from);
    }
  }

  void read_pairs(Items a, Items b, double* out, Tile& tile) const override {
    source_.read_pairs(a, b, out, tile.workspace<Tile>());
    apply(out, a.size(), out, out);
  }

  void read_row(Index item, Items others, double* out, Tile& tile) const override {
    source_.read_row(item, others, out, tile.workspace<Tile>());
    apply(out, others.size(), out, out);
  }

  std::unique_ptr<Source> subset(Items items, Team& team) const override {
    std::unique_ptr<Source> part = source_.subset(items, team);
    auto rescaled = std::make_unique<RescaledSource>(*part, scale_, squares_);
    rescaled->owned_ = std::move(part);
    return rescaled;
  }

 private:
  // A negative entry stays negative, however small, for the check that follows.
  void apply(const double* from, Index count, double* to, const double* ahead) const {
    const double scale = scale_;
    const bool squares = squares_;
    for (Index k = 0; k < count; k += kLanes) {
      prefetch_far(ahead + k);
      const Vec given = load_first(from + k, count - k), scaled = given * scale;
      store_first(to + k, count - k,
                  select(given < 0.0, given, squares ? scaled * scaled : scaled));
    }
  }

  const Source& source_;
  std::unique_ptr<Source> owned_;
  const double scale_;
  const bool squares_;
};

}  // namespace fastmva
