#include "ordination/centred.h"

#include "ordination/stripes.h"

namespace fastmva::ordination {

namespace {

constexpr int kRows = kRegisters / 4, kMostVectors = 3;

// The centring of the columns from `first` that fit in a vector. Lanes past the last give 0.
class Centring {
 public:
  FASTMVA_INLINE Centring(const Centred& centred, Index first)
      : table_(centred.table),
        first_(first),
        count_(table_.columns - first),
        shift_(load_first(centred.shift + first, count_)),
        weight_(load_first(centred.weight + first, count_)),
        offset_(load_first(centred.offset + first, count_)) {}

  FASTMVA_INLINE Vec of_row(Index i) const {
    return (load_first(table_.row(i) + first_, count_) - shift_) * weight_ - offset_;
  }

 private:
  Table table_;
  Index first_, count_;
  Vec shift_, weight_, offset_;
};

// Calls use(centring, column, from, to) for a few rows at a time: few enough to be prefetched.
template <class Use>
FASTMVA_INLINE void for_each_patch(const Centred& centred, Index first, Index last, Use use) {
  constexpr Index kStreams = 8;
  for (Index from = first; from < last; from += kStreams)
    for (Index column = 0; column < centred.table.columns; column += kLanes)
      use(Centring(centred, column), column, from, min(last, from + kStreams));
}

void fill_strip(const Centred& centred, Index first, Index last, Padded& strip) {
  double* const values = strip.row(0);
  const Index stride = strip.stride();
  for_each_patch(centred, first, last, [=](Centring centring, Index column, Index from, Index to) {
    for (Index i = from; i < to; ++i)
      store(values + (i - first) * stride + column, centring.of_row(i));
  });
  strip.clear(last - first);
}

// The left factor of a product: entry (i, k) is values[i * down + k * across].
struct Factor {
  const double* values;
  Index down, across;
};

Factor plain(const Padded& matrix) { return {matrix.row(0), matrix.stride(), 1}; }
Factor transposed(const Padded& matrix) { return {matrix.row(0), 1, matrix.stride()}; }

template <int Vectors>
void add_tile(Factor a, const Padded& b, Padded& c, Index top, Index left) {
  Vec sums[kRows * Vectors] = {};
  const double* x = a.values + top * a.down;
  const double* y = b.row(0) + left;
  for (Index k = 0; k < b.rows(); ++k, x += a.across, y += b.stride()) {
    FASTMVA_UNROLL
    for (int s = 0; s < kRows * Vectors; ++s)
      sums[s] =
          multiply_add(splat(x[s / Vectors * a.down]), load(y + s % Vectors * kLanes), sums[s]);
  }
  double* const corner = c.row(top) + left;
  const Index stride = c.stride();
  FASTMVA_UNROLL
  for (int s = 0; s < kRows * Vectors; ++s) {
    double* to = corner + s / Vectors * stride + s % Vectors * kLanes;
    store(to, load(to) + sums[s]);
  }
}

// c += a b. With `upper`, tiles below the diagonal are skipped.
void add_product(Factor a, const Padded& b, Padded& c, bool upper = false) {
  for (Index top = 0; top < c.rows(); top += kRows) {
    Index left = upper ? top / kLanes * kLanes : 0;
    for (; left + kMostVectors * kLanes <= c.columns(); left += kMostVectors * kLanes)
      add_tile<kMostVectors>(a, b, c, top, left);
    if (c.columns() - left == 2 * kLanes) add_tile<2>(a, b, c, top, left);
    if (c.columns() - left == kLanes) add_tile<1>(a, b, c, top, left);
  }
}

// Of a pass in which each entry takes part in so many products.
double cycles_of(const Table& table, double products) {
  return (1 + products / (2 * kLanes)) * table.rows * table.columns;
}

// A strip of the table, and its product with some vectors.
struct Projection {
  Projection(const Table& vectors)
      : strip(Stripes::kBand, vectors.rows), scores(Stripes::kBand, vectors.columns) {}

  void compute(const Centred& centred, Index first, Index last, const Padded& vectors) {
    fill_strip(centred, first, last, strip);
    scores.clear();
    add_product(plain(strip), vectors, scores);
  }

  Padded strip, scores;
};

struct Summary {
  static constexpr Index kRows = 4;

  Vec sum{}, squares{}, lowest{}, highest{};

  static FASTMVA_INLINE Summary at(const Padded& part, Index column) {
    return {load(part.row(0) + column), load(part.row(1) + column), load(part.row(2) + column),
            load(part.row(3) + column)};
  }

  FASTMVA_INLINE void add(const Summary& other) {
    sum += other.sum, squares += other.squares;
    lowest = min(lowest, other.lowest), highest = max(highest, other.highest);
  }

  FASTMVA_INLINE void add_to(Padded& part, Index column) {
    add(at(part, column));
    store(part.row(0) + column, sum), store(part.row(1) + column, squares);
    store(part.row(2) + column, lowest), store(part.row(3) + column, highest);
  }
};

}  // namespace

void summarise(const Host& host, const Centred& centred, double* out) {
  const Table& table = centred.table;
  const auto add_band = [&](Index first, Index last, Padded& part, int) {
    for_each_patch(centred, first, last,
                   [&](Centring centring, Index column, Index from, Index to) {
                     Summary summary;
                     for (Index i = from; i < to; ++i) {
                       const Vec x = centring.of_row(i);
                       summary.add({x, x * x, x, x});
                     }
                     summary.add_to(part, column);
                   });
  };
  const auto merge = [&](Padded& total, const Padded& part) {
    for (Index column = 0; column < table.columns; column += kLanes)
      Summary::at(part, column).add_to(total, column);
  };
  const double cycles = cycles_of(table, 0);
  Team team(host, cycles);
  Stripes stripes(table.rows, Summary::kRows, table.columns);
  stripes.fold(team, cycles, add_band, merge).copy_corner(Summary::kRows, table.columns, out);
}

void gram(const Host& host, const Centred& centred, double* out) {
  const Index size = centred.table.columns;
  const double cycles = cycles_of(centred.table, size / 2);
  Team team(host, cycles);
  PerWorker<Padded> strips(team, Stripes::kBand, size);
  Stripes stripes(centred.table.rows, size, size);
  const Padded& upper =
      stripes.sum(team, cycles, [&](Index first, Index last, Padded& part, int worker) {
        fill_strip(centred, first, last, strips[worker]);
        add_product(transposed(strips[worker]), strips[worker], part, true);
      });
  for (Index i = 0; i < size; ++i)
    for (Index j = i; j < size; ++j) out[i * size + j] = out[j * size + i] = upper.row(i)[j];
}

void times(const Host& host, const Centred& centred, const Table& vectors, double* out) {
  const double cycles = cycles_of(centred.table, vectors.columns);
  Team team(host, cycles);
  const Padded padded(vectors);
  PerWorker<Projection> projections(team, vectors);
  const auto project = [&](Index first, Index last, int worker) {
    for (Index from = first; from < last; from += Stripes::kBand) {
      const Index to = min(last, from + Stripes::kBand);
      projections[worker].compute(centred, from, to, padded);
      projections[worker].scores.copy_corner(to - from, vectors.columns,
                                             out + from * vectors.columns);
      team.checkpoint();
    }
  };
  // Long runs, so that two threads seldom fault on the same fresh page of the result.
  const Index bands = divide_up(centred.table.rows, 32 * Stripes::kBand);
  team.run_ranges(centred.table.rows, max<Index>(1, bands) * Stripes::kBand, cycles, project);
}

void gram_times(const Host& host, const Centred& centred, const Table& vectors, double* out) {
  const double cycles = cycles_of(centred.table, 2 * vectors.columns);
  Team team(host, cycles);
  const Padded padded(vectors);
  PerWorker<Projection> projections(team, vectors);
  const auto add_band = [&](Index first, Index last, Padded& part, int worker) {
    Projection& projection = projections[worker];
    projection.compute(centred, first, last, padded);
    add_product(transposed(projection.strip), projection.scores, part);
  };
  Stripes stripes(centred.table.rows, vectors.rows, vectors.columns);
  stripes.sum(team, cycles, add_band).copy_corner(vectors.rows, vectors.columns, out);
}

}  // namespace fastmva::ordination
