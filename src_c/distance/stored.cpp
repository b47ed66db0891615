#include "distance/stored.h"

namespace fastmva {

namespace {

template <class T>
class StoredSource final : public Source {
  static constexpr bool kInPlace = std::is_same_v<T, double>;

 public:
  explicit StoredSource(const Matrix& matrix)
      : Source({matrix.size, kInPlace ? 2048 : 1024, 2, false}),
        values_(static_cast<const T*>(matrix.values)),
        is_square_(matrix.is_square) {}

  void read(Items rows, Index left, Index right, Tile& tile) const override {
    if constexpr (kInPlace) {
      for (Index r = 0; r < rows.size(); ++r) tile.point(r, row(rows[r]));
    } else {
      tile.make_room(rows.size(), left, right);
      for (Index r = 0; r < rows.size(); ++r) {
        const Index from = std::min(right, std::max(left, rows[r] + 1));
        std::copy(row(rows[r]) + from, row(rows[r]) + right, tile.own_row(r) + from);
      }
    }
  }

  void read_pairs(Items a, Items b, double* out, Tile&) const override {
    for (Index k = 0; k < a.size(); ++k) out[k] = row(min(a[k], b[k]))[max(a[k], b[k])];
  }

  void read_row(Index item, Items others, double* out, Tile&) const override {
    const Index above = std::lower_bound(others.begin(), others.end(), item) - others.begin();
    Index k = 0;
    for (; k < above; ++k) out[k] = row(others[k])[item];
    for (; k < others.size() && others[k] == item; ++k) out[k] = 0;
    for (const T* own = row(item); k < others.size(); ++k) out[k] = own[others[k]];
  }

 private:
  const T* row(Index i) const {
    return values_ + (is_square_ ? i * size() : condensed_row(size(), i));
  }

  const T* values_;
  bool is_square_;
};

}  // namespace

std::unique_ptr<Source> make_stored_source(const Matrix& matrix) {
  if (matrix.is_float32) return std::make_unique<StoredSource<float>>(matrix);
  return std::make_unique<StoredSource<double>>(matrix);
}

}  // namespace fastmva
