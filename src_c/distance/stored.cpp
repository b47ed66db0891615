#include "distance/stored.h"

namespace fastmva {

namespace {

// The matrix of so many items stays even in a cache that other programs share.
constexpr Index kSurelyCached = 1400;

template <class T>
class StoredSource final : public Source {
  static constexpr bool kInPlace = std::is_same_v<T, double>;

 public:
  StoredSource(const Matrix& matrix, bool is_on_disk)
      : Source({matrix.size, kInPlace ? 2048 : 1024, 2, false, is_on_disk}),
        values_(static_cast<const T*>(matrix.values)),
        starts_(matrix.size) {
    for (Index i = 0; i < size(); ++i)
      starts_[i] = matrix.is_square ? i * size() : condensed_row(size(), i);
  }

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
    const T* column = values_ + item;
    const Index* starts = starts_.data();
    if (size() > kSurelyCached) {
      // Each entry is a miss in the cache, so many are kept in flight.
      constexpr Index kAhead = 96;
      for (Index next = 0; next < min(above, kAhead); ++next)
        prefetch_far(column + starts[others[next]]);
      for (; k + kAhead < above; ++k) {
        prefetch_far(column + starts[others[k + kAhead]]);
        out[k] = column[starts[others[k]]];
      }
    }
    copy(k, above, out, [&](Index at) { return column[starts[others[at]]]; });
    k = above;
    for (; k < others.size() && others[k] == item; ++k) out[k] = 0;
    copy(k, others.size(), out, [&, own = row(item)](Index at) { return own[others[at]]; });
  }

 private:
  const T* row(Index i) const { return values_ + starts_[i]; }

  template <class Entry>
  static FASTMVA_INLINE void copy(Index k, Index end, double* out, Entry entry) {
    for (; k + 4 <= end; k += 4) {
      const double a = entry(k), b = entry(k + 1), c = entry(k + 2), d = entry(k + 3);
      out[k] = a, out[k + 1] = b, out[k + 2] = c, out[k + 3] = d;
    }
    for (; k < end; ++k) out[k] = entry(k);
  }

  const T* values_;
  std::vector<Index> starts_;
};

}  // namespace

std::unique_ptr<Source> make_stored_source(const Matrix& matrix, bool is_on_disk) {
  if (matrix.is_float32) return std::make_unique<StoredSource<float>>(matrix, is_on_disk);
  return std::make_unique<StoredSource<double>>(matrix, is_on_disk);
}

}  // namespace fastmva
