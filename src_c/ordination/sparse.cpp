#include "ordination/sparse.h"

#include <stdexcept>

#include "ordination/stripes.h"

namespace fastmva::ordination {

namespace {

[[noreturn]] void refuse() {
  throw std::invalid_argument("The sparse table is malformed: an index is out of range.");
}

// Calls visit(entry, column) for each stored entry of a row.
template <class Visit>
FASTMVA_INLINE void for_each_entry(const SparseRows& table, Index row, Visit visit) {
  const Index first = table.starts[row], last = table.starts[row + 1];
  if (first < 0 || last > table.entries) refuse();
  for (Index entry = first; entry < last; ++entry) {
    const Index column = table.column_of[entry];
    if (std::uint64_t(column) >= std::uint64_t(table.columns)) refuse();
    visit(entry, column);
  }
}

// Calls visit(value, row of `picked`) for each stored entry. Those rows are fetched ahead of time.
template <class Visit>
FASTMVA_INLINE void for_each_pick(const SparseRows& table, Index row, double* picked, Visit visit) {
  constexpr Index kAhead = 24;
  for_each_entry(table, row, [&](Index entry, Index column) {
    prefetch(picked + table.column_of[min(entry + kAhead, table.entries - 1)] * Padded::kStep);
    visit(table.values[entry], picked + column * Padded::kStep);
  });
}

// Calls body(row) for each row in turn, on the calling thread.
template <class Body>
void for_each_row(const Host& host, const SparseRows& table, Body body) {
  Team team(host, 0);
  for (Index row = 0; row < table.rows; ++row) {
    body(row);
    if (row % 256 == 255) team.checkpoint();
  }
}

// Runs of rows with enough entries to repay a stripe's own matrix, of so many cache lines.
Stripes::Runs runs_for(const SparseRows& table, double lines) {
  return Stripes::Runs(min(16 * lines / (table.entries + 1), 1.0) * table.rows);
}

// Eight columns of V: few, so that its rows stay in the cache however
// they are picked. A last row holds right'V, as if `-left` were one more column of the table.
class Panel {
 public:
  static constexpr int kVectors = Padded::kStep / kLanes;
  struct Row {
    Vec parts[kVectors] = {};

    FASTMVA_INLINE void add(double factor, const double* values) {
      FASTMVA_UNROLL
      for (int v = 0; v < kVectors; ++v)
        parts[v] = multiply_add(splat(factor), load(values + v * kLanes), parts[v]);
    }
    FASTMVA_INLINE void add_to(double factor, double* values) const {
      FASTMVA_UNROLL
      for (int v = 0; v < kVectors; ++v)
        store(values + v * kLanes,
              multiply_add(splat(factor), parts[v], load(values + v * kLanes)));
    }
  };

  Panel(const SparseCentred& centred, const Table& vectors, Index first)
      : centred_(centred),
        width_(min(Padded::kStep, vectors.columns - first)),
        rows_(vectors.rows + 1, width_) {
    Row last;
    for (Index j = 0; j < vectors.rows; ++j) {
      for (Index k = 0; k < width_; k += kLanes)
        store(rows_.row(j) + k, load_first(vectors.row(j) + first + k, width_ - k));
      last.add(centred.right[j], rows_.row(j));
    }
    last.add_to(1, rows_.row(vectors.rows));
  }

  Index width() const { return width_; }

  FASTMVA_INLINE Row times_row(Index i) const {
    const SparseRows table = centred_.table;
    double* const rows = rows_.row(0);
    Row sum;
    for_each_pick(table, i, rows, [&](double value, double* row) { sum.add(value, row); });
    sum.add(-centred_.left[i], rows + table.columns * Padded::kStep);
    return sum;
  }

  FASTMVA_INLINE void write(const Row& row, double* to) const {
    for (int v = 0; v < kVectors && v * kLanes < width_; ++v)
      store_first(to + v * kLanes, width_ - v * kLanes, row.parts[v]);
  }

 private:
  SparseCentred centred_;
  Index width_;
  Padded rows_;
};

double cycles_of(const SparseRows& table) { return 4.0 * table.entries + 20.0 * table.rows; }

}  // namespace

void summarise_sparse(const Host& host, const SparseRows& table, const double* centres,
                      double* out) {
  for (double* of = out; of < out + 5 * table.columns; of += 5)
    of[0] = of[1] = of[4] = 0, of[2] = kInfinity, of[3] = -kInfinity;
  for_each_row(host, table, [&](Index row) {
    for_each_entry(table, row, [&](Index entry, Index column) {
      const double x = table.values[entry] - centres[column];
      double* const of = out + 5 * column;
      of[0] += x, of[1] += x * x, of[2] = min(of[2], x), of[3] = max(of[3], x), of[4] += 1;
    });
  });
}

void standardise_sparse(const Host& host, const SparseCentred& counts, const double* row_totals,
                        double* values, double* row_squares, double* column_squares) {
  // The square of an empty cell is the product of its masses.
  struct Line {
    double squares = 0, mass_met = 0;
    Index entries = 0;

    void add(double square, double mass) { squares += square, mass_met += mass, ++entries; }
    double total(double mass, Index cells) const {
      return squares + (entries == cells ? 0 : mass * max(1 - mass_met, 0.0));
    }
  };
  const SparseRows& table = counts.table;
  std::vector<Line> columns(table.columns);
  for_each_row(host, table, [&](Index i) {
    const double left = counts.left[i], weight = left / row_totals[i];
    Line row;
    for_each_entry(table, i, [&](Index entry, Index j) {
      const double right = counts.right[j];
      values[entry] = table.values[entry] * (weight / right);
      const double residual = values[entry] - left * right;
      row.add(residual * residual, right * right);
      columns[j].add(residual * residual, left * left);
    });
    row_squares[i] = row.total(left * left, table.columns);
  });
  for (Index j = 0; j < table.columns; ++j)
    column_squares[j] = columns[j].total(counts.right[j] * counts.right[j], table.rows);
}

void sparse_gram(const Host& host, const SparseCentred& centred, double* out) {
  const SparseRows table = centred.table;
  const Index size = table.columns;
  const double cycles = cycles_of(table) + 2.0 * table.entries * table.entries / (table.rows + 1);
  Team team(host, cycles);
  // A last row holds left'A, and then left'left.
  Stripes stripes(table.rows, size + 1, size + 1, runs_for(table, size * size / 16.0));
  const Padded& total = stripes.sum(team, cycles, [&](Index first, Index last, Padded& part, int) {
    for (Index i = first; i < last; ++i) {
      const Index start = table.starts[i];
      const double left = centred.left[i];
      for_each_entry(table, i, [&](Index entry, Index column) {
        const double x = table.values[entry];
        double* const to = part.row(column);
        for (Index earlier = start; earlier <= entry; ++earlier)
          to[table.column_of[earlier]] += x * table.values[earlier];
        part.row(size)[column] += x * left;
      });
      part.row(size)[size] += left * left;
      if (table.starts[i + 1] - start > 256) team.checkpoint();
    }
  });
  const double *sums = total.row(size), *right = centred.right;
  const auto half = [&](Index j) { return sums[j] - sums[size] / 2 * right[j]; };
  for (Index i = 0; i < size; ++i)
    for (Index j = 0; j <= i; ++j)
      out[i * size + j] = out[j * size + i] =
          total.row(i)[j] - (half(i) * right[j] + half(j) * right[i]);
}

void sparse_times(const Host& host, const SparseCentred& centred, const Table& vectors,
                  double* out) {
  const double cycles = cycles_of(centred.table);
  Team team(host, cycles);
  for (Index left = 0; left < vectors.columns; left += Padded::kStep) {
    const Panel panel(centred, vectors, left);
    team.run_ranges(centred.table.rows, 1024, cycles, [&](Index first, Index last, int) {
      for (Index i = first; i < last; ++i)
        panel.write(panel.times_row(i), out + i * vectors.columns + left);
    });
  }
}

// Each row is used twice while it is in the cache, so A V is never stored.
void sparse_gram_times(const Host& host, const SparseCentred& centred, const Table& vectors,
                       double* out) {
  const SparseRows table = centred.table;
  const double cycles = 2 * cycles_of(table);
  Team team(host, cycles);
  Stripes stripes(table.rows, table.columns + 1, Padded::kStep, runs_for(table, table.columns));
  for (Index left = 0; left < vectors.columns; left += Padded::kStep) {
    const Panel panel(centred, vectors, left);
    const auto add_band = [&](Index first, Index last, Padded& part, int) {
      double* const rows = part.row(0);
      // All the scores come first, so that no read of the panel waits behind a scattered write.
      Panel::Row scores[Stripes::kBand];
      for (Index i = first; i < last; ++i) scores[i - first] = panel.times_row(i);
      for (Index i = first; i < last; ++i) {
        const Panel::Row score = scores[i - first];
        for_each_pick(table, i, rows, [&](double value, double* row) { score.add_to(value, row); });
        score.add_to(centred.left[i], rows + table.columns * Padded::kStep);
      }
    };
    const Padded& total = stripes.sum(team, cycles, add_band);
    for (Index j = 0; j < table.columns; ++j) {
      Panel::Row row;
      row.add(1, total.row(j));
      row.add(-centred.right[j], total.row(table.columns));
      panel.write(row, out + j * vectors.columns + left);
    }
  }
}

}  // namespace fastmva::ordination
