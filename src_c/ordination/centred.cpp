#include "ordination/centred.h"

#include "ordination/bands.h"
#include "ordination/column.h"

namespace fastmva::ordination {

namespace {

// Folds the columns of a strip into two rows. Four rows at once keep the arithmetic busy, and those
// that pad the strip are zeros.
template <class Fold, class Merge>
FASTMVA_INLINE void fold_columns(const Padded& strip, Index rows, double* one, double* other,
                                 Fold fold, Merge merge) {
  for (Index column = 0; column < strip.width(); column += kLanes) {
    Vec a[4] = {}, b[4] = {};
    for (Index i = 0; i < rows; i += 4) {
      FASTMVA_UNROLL
      for (int r = 0; r < 4; ++r) fold(a[r], b[r], load(strip.row(i + r) + column));
    }
    Vec first = load(one + column), second = load(other + column);
    FASTMVA_UNROLL
    for (int r = 0; r < 4; ++r) merge(first, second, a[r], b[r]);
    store(one + column, first), store(other + column, second);
  }
}

void add_moments(const Padded& strip, Index rows, double* sums, double* squares) {
  fold_columns(
      strip, rows, sums, squares,
      [](Vec& sum, Vec& square, Vec x) { sum += x, square = multiply_add(x, x, square); },
      [](Vec& sum, Vec& square, Vec a, Vec b) { sum += a, square += b; });
}

void add_extremes(const Padded& strip, Index rows, double* lowest, double* highest) {
  const auto widen = [](Vec& low, Vec& high, Vec a, Vec b) {
    low = min(low, a), high = max(high, b);
  };
  fold_columns(
      strip, rows, lowest, highest, [=](Vec& low, Vec& high, Vec x) { widen(low, high, x, x); },
      widen);
}

void merge_extremes(const Padded& part, Index row, double* lowest, double* highest) {
  for (Index j = 0; j < part.width(); ++j) {
    lowest[j] = min(lowest[j], part.row(row)[j]);
    highest[j] = max(highest[j], part.row(row + 1)[j]);
  }
}

// As `add_cross`, and `add_moments` of both into the four rows from `below`, if there are any.
void add_column_cross(Column a, Column b, Index first, Index last, Padded& part, Index below) {
  Vec product{}, moments[4] = {};
  for (Index i = first; i < last; i += kLanes) {
    const Vec x = a.read(i, last), y = b.read(i, last);
    product = multiply_add(x, y, product);
    moments[0] += x, moments[1] = multiply_add(x, x, moments[1]);
    moments[2] += y, moments[3] = multiply_add(y, y, moments[3]);
  }
  *part.row(0) += sum_of(product);
  for (int k = 0; below && k < 4; ++k) *part.row(below + k) += sum_of(moments[k]);
}

void scale_column(Column column, double factor, Index first, Index last, double* out,
                  Padded& extremes) {
  Vec lowest = splat(*extremes.row(0)), highest = splat(*extremes.row(1));
  for (Index i = first; i < last; i += kLanes) {
    const Vec scores = column.read(i, last) * factor;
    lowest = min(lowest, scores), highest = max(highest, scores);
    store_first(out + i, last - i, scores);
  }
  *extremes.row(0) = min_of(lowest), *extremes.row(1) = max_of(highest);
}

void mirror_upper(double* square, Index size) {
  for (Index i = 0; i < size; ++i)
    for (Index j = 0; j < i; ++j) square[i * size + j] = square[j * size + i];
}

// A'B goes to `out`. The sums and sums of squares of A and then of B go to four rows of `moments`,
// unless that is null.
void cross_with_moments(const Host& host, const Centred& a, const Centred* b, double* out,
                        Padded* moments) {
  const Index height = a.table.columns, width = b ? b->table.columns : height;
  const double cycles = cycles_of(a.table, b ? width + kLanes : width / 2 + kLanes);
  Team team(host, cycles);
  PerWorker<Padded> lefts(team, kBand, height), rights(team, b ? kBand : 0, width);
  const Index below = round_up(height, Padded::kStep);
  Stripes stripes(a.table.rows, moments ? below + 4 : height, moments ? moments->width() : width,
                  Stripes::Runs(4 * min(height, width)));
  const Padded& total =
      stripes.sum(team, cycles, [&](Index first, Index last, Padded& part, int worker) {
        if (height == 1 && width == 1)
          return add_column_cross(Column(a), Column(b ? *b : a), first, last, part,
                                  moments ? below : 0);
        Padded &left = lefts[worker], &right = b ? rights[worker] : left;
        fill_strip(a, first, last, left);
        if (b) fill_strip(*b, first, last, right);
        add_cross(left, right, last - first, part);
        if (!moments) return;
        add_moments(left, last - first, part.row(below), part.row(below + 1));
        if (b) add_moments(right, last - first, part.row(below + 2), part.row(below + 3));
      });
  total.copy_corner(height, width, out);
  if (!b) mirror_upper(out, height);
  if (moments) std::copy(total.row(below), total.row(below + 4), moments->row(0));
}

// Shifts each column by the mean of a few rows. That of a constant column is exact.
void guess_centring(const View& table, double* centring) {
  const Index width = table.columns, count = min<Index>(table.rows, 16);
  const auto entry = [&](Index i, Index j) -> double {
    const Index at = i * table.down + j * table.across;
    return table.is_float32 ? static_cast<const float*>(table.values)[at]
                            : static_cast<const double*>(table.values)[at];
  };
  for (Index j = 0; j < width; ++j) {
    double sum = 0;
    for (Index i = 1; i < count; ++i) sum += entry(i * (table.rows / count), j) - entry(0, j);
    centring[j] = entry(0, j) + sum / count;
    centring[width + j] = 1, centring[2 * width + j] = 0;
  }
}

// Moves the offsets to the means, and notes the squares about them. False if that cost a digit.
bool settle(const View& table, const double* sums, const double* squares, double* centring) {
  bool is_sound = true;
  for (Index j = 0; j < table.columns; ++j) {
    const double mean = sums[j] / table.rows;
    centring[2 * table.columns + j] += mean;
    centring[3 * table.columns + j] = squares[j] - mean * sums[j];
    if (mean * sums[j] > 0.75 * squares[j]) is_sound = false;
  }
  return is_sound;
}

}  // namespace

void summarise(const Host& host, const Centred& centred, double* out) {
  const View& table = centred.table;
  const double cycles = cycles_of(table, 0);
  Team team(host, cycles);
  const Index step = table.columns > 64 ? Padded::kStep : kBand;
  PerWorker<Padded> strips(team, step, table.columns);
  const auto add_band = [&](Index first, Index last, Padded& part, int worker) {
    for (Index from = first; from < last; from += step) {
      const Index rows = min(step, last - from);
      fill_strip(centred, from, from + rows, strips[worker]);
      add_moments(strips[worker], rows, part.row(0), part.row(1));
      add_extremes(strips[worker], rows, part.row(2), part.row(3));
    }
  };
  const auto merge = [&](Padded& total, const Padded& part) {
    for (Index j = 0; j < table.columns; ++j)
      total.row(0)[j] += part.row(0)[j], total.row(1)[j] += part.row(1)[j];
    merge_extremes(part, 2, total.row(2), total.row(3));
  };
  Stripes stripes(table.rows, 4, table.columns, Stripes::Runs(0));
  stripes.fold(team, cycles, add_band, merge).copy_corner(4, table.columns, out);
}

void cross(const Host& host, const Centred& a, const Centred* b, double* out) {
  cross_with_moments(host, a, b, out, nullptr);
}

// The shifted one-pass algorithm (Chan, Golub and LeVeque 1983), again if the shift was poor.
void centre_and_cross(const Host& host, const View& a, const View* b, double* of_a, double* of_b,
                      double* out) {
  guess_centring(a, of_a);
  if (b) guess_centring(*b, of_b);
  const Centred left{a, of_a}, right{b ? *b : a, of_b};
  const Index width = right.table.columns;
  Padded moments(4, max(a.columns, width));
  for (int pass = 0; pass < 2; ++pass) {
    cross_with_moments(host, left, b ? &right : nullptr, out, &moments);
    const bool a_is_sound = settle(a, moments.row(0), moments.row(1), of_a);
    if ((!b || settle(*b, moments.row(2), moments.row(3), of_b)) && a_is_sound) break;
  }
  const double *left_sums = moments.row(0), *right_sums = moments.row(b ? 2 : 0);
  const double share = 1.0 / a.rows;
  for (Index i = 0; i < a.columns; ++i)
    for (Index j = 0; j < width; ++j) out[i * width + j] -= left_sums[i] * right_sums[j] * share;
}

void times(const Host& host, const Centred& centred, const Table& vectors, double* out,
           double* extremes) {
  const Index width = vectors.columns;
  const double cycles = cycles_of(centred.table, width) + 2.0 * centred.table.rows * width;
  Team team(host, cycles);
  const Padded padded(vectors);
  PerWorker<Projection> projections(team, vectors);
  PerWorker<Padded> found(team, 2, width);
  for_each_band(team, centred.table.rows, cycles, [&](Index first, Index last, int worker) {
    if (vectors.rows == 1 && width == 1)
      return scale_column(Column(centred), *vectors.values, first, last, out, found[worker]);
    Projection& projection = projections[worker];
    projection.compute(centred, first, last, padded);
    projection.scores.copy_corner(last - first, width, out + first * width);
    add_extremes(projection.scores, last - first, found[worker].row(0), found[worker].row(1));
  });
  std::fill_n(extremes, 2 * width, 0.0);
  for (int worker = 0; worker < found.size(); ++worker)
    merge_extremes(found[worker], 0, extremes, extremes + width);
}

void gram_times(const Host& host, const Centred& centred, const Table& vectors, double* out) {
  const double cycles = cycles_of(centred.table, 2 * vectors.columns);
  Team team(host, cycles);
  const Padded padded(vectors);
  PerWorker<Projection> projections(team, vectors);
  const auto add_band = [&](Index first, Index last, Padded& part, int worker) {
    Projection& projection = projections[worker];
    projection.compute(centred, first, last, padded);
    add_cross(projection.strip, projection.scores, last - first, part);
  };
  Stripes stripes(centred.table.rows, vectors.rows, vectors.columns, Stripes::Runs(0));
  stripes.sum(team, cycles, add_band).copy_corner(vectors.rows, vectors.columns, out);
}

void scale_columns(const Host& host, Index rows, Index columns, const double* factors,
                   double* values) {
  // The factors of a whole band, which is then one long row.
  std::vector<double> repeated(min(rows, kBand) * columns);
  for (auto to = repeated.begin(); to != repeated.end(); to += columns)
    std::copy_n(factors, columns, to);
  const double cycles = 0.5 * rows * columns;
  Team team(host, cycles);
  for_each_band(team, rows, cycles, [&](Index first, Index last, int) {
    double* const band = values + first * columns;
    for (Index k = 0; k < (last - first) * columns; ++k) band[k] *= repeated[k];
  });
}

}  // namespace fastmva::ordination
