#include "ordination/strips.h"

namespace fastmva::ordination {

namespace {

constexpr int kRows = kRegisters / 4, kMostVectors = 3;

// The centring of the columns from `first` that fit in a vector. Lanes past the last give 0.
class Centring {
 public:
  FASTMVA_INLINE Centring(const Centred& centred, Index first) {
    const Index width = centred.table.columns, count = width - first;
    places_ = lane_numbers<Vec>() - double(count);
    if (!centred.centring) return;
    shift_ = load_first(centred.centring + first, count);
    weight_ = load_first(centred.centring + width + first, count);
    offset_ = load_first(centred.centring + 2 * width + first, count);
  }

  FASTMVA_INLINE Vec operator()(Vec x) const {
    return select(places_ < 0.0, (x - shift_) * weight_ - offset_, Vec{});
  }

 private:
  Vec places_, shift_{}, weight_ = splat(1.0), offset_{};
};

// A whole vector is quicker to read than a part, so only the table's end cuts it short.
template <class T>
FASTMVA_INLINE Vec read(const T* from, const T* end) {
  if (end - from >= kLanes) return convert<double>(load<T, kLanes>(from));
  double rest[kLanes] = {};
  std::copy(from, end, rest);
  return load(rest);
}

template <class T>
void fill(const Centred& centred, Index first, Index last, Padded& strip) {
  const View table = centred.table;
  const T* const values = static_cast<const T*>(table.values);
  const T* const end =
      values + (table.rows - 1) * table.down + (table.columns - 1) * table.across + 1;
  double* const top = strip.row(0);
  const Index stride = strip.stride();
  if (table.across == 1) {
    // Long rows are taken a few at a time, while the next few are fetched.
    const Index streams = table.columns > 32 ? 8 : last - first;
    for (Index from = first; from < last; from += streams)
      for (Index column = 0; column < table.columns; column += kLanes) {
        const Centring centre(centred, column);
        for (Index i = from; i < min(last, from + streams); ++i) {
          const T* const at = values + i * table.down + column;
          prefetch(at + streams * table.down);
          store(top + (i - first) * stride + column, centre(read(at, end)));
        }
      }
    return;
  }
  for (Index column = 0; column < table.columns; column += kLanes) {
    const Centring centre(centred, column);
    for (Index i = first; i < last; i += kLanes) {
      Vec square[kLanes];
      FASTMVA_UNROLL
      for (int k = 0; k < kLanes; ++k) {
        const T* const at = values + min(column + k, table.columns - 1) * table.across + i;
        prefetch(at + (last - first));
        square[k] = read(at, end);
      }
      transpose(square);
      FASTMVA_UNROLL
      for (int k = 0; k < kLanes; ++k)
        store(top + (i - first + k) * stride + column, centre(square[k]));
    }
  }
}

// The left factor of a product: entry (i, k) is values[i * down + k * across].
struct Factor {
  const double* values;
  Index rows, depth, down, across;
};

template <int Vectors, bool Adds>
void product_tile(const Factor& a, const Block& b, const Block& c, Index top, Index left) {
  Vec sums[kRows * Vectors] = {};
  const double* x = a.values + top * a.down;
  const double* y = b.row(0) + left;
  const Index down = Adds ? 1 : a.down;
  for (Index k = 0; k < a.depth; ++k, x += a.across, y += b.stride) {
    FASTMVA_UNROLL
    for (int s = 0; s < kRows * Vectors; ++s)
      sums[s] = multiply_add(splat(x[s / Vectors * down]), load(y + s % Vectors * kLanes), sums[s]);
  }
  double* const corner = c.row(top) + left;
  const Index stride = c.stride;
  FASTMVA_UNROLL
  for (int s = 0; s < kRows * Vectors; ++s) {
    double* to = corner + s / Vectors * stride + s % Vectors * kLanes;
    store(to, Adds ? load(to) + sums[s] : sums[s]);
  }
}

// A product that `Adds` has a transposed left factor, whose `down` is 1.
template <bool Adds>
void product(const Factor& a, const Block& b, const Block& c, bool upper) {
  const Index right = round_up(b.width, kLanes);
  for (Index left = 0; left < right; left += kMostVectors * kLanes) {
    const Index end = min(right, left + kMostVectors * kLanes);
    for (Index top = 0; top < (upper ? min(a.rows, end) : a.rows); top += kRows) {
      const Index from = upper ? max(left, top / kLanes * kLanes) : left;
      if (end - from == 3 * kLanes) product_tile<3, Adds>(a, b, c, top, from);
      if (end - from == 2 * kLanes) product_tile<2, Adds>(a, b, c, top, from);
      if (end - from == kLanes) product_tile<1, Adds>(a, b, c, top, from);
    }
  }
}

}  // namespace

void fill_strip(const Centred& centred, Index first, Index last, Padded& strip) {
  (centred.table.is_float32 ? fill<float> : fill<double>)(centred, first, last, strip);
  std::fill(strip.row(last - first), strip.row(round_up(last - first, Padded::kStep)), 0.0);
}

void multiply(Block a, Block b, Index rows, Block c) {
  product<false>({a.row(0), rows, a.width, a.stride, 1}, b, c, false);
}

void add_cross(Block a, Block b, Index rows, Block c) {
  product<true>({a.row(0), a.width, rows, 1, a.stride}, b, c,
                a.values == b.values && a.width == b.width);
}

}  // namespace fastmva::ordination
