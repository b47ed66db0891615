#include "ordination/overlay.h"

#include <numeric>

#include "ordination/bands.h"
#include "ordination/column.h"

namespace fastmva::ordination {

namespace {

// Writes a band of the results, and returns its squared residuals in the overlay's unit.
struct Writer {
  Overlay overlay;
  double *aligned, *target, *residuals;

  // Returns the differences between `count` coordinates of the two maps.
  FASTMVA_INLINE Vec write(Vec moved, Vec fixed, Vec origin, Index at, Index count) const {
    const Vec shrunk = fixed * overlay.shrink;
    store_first(aligned + at, count, moved * overlay.unit + origin);
    if (!overlay.centre) store_first(target + at, count, shrunk * overlay.unit);
    return moved - shrunk;
  }

  FASTMVA_INLINE Vec write_column(Index first, Index last) const {
    const Column source(overlay.source), goal(overlay.target);
    const Vec turn = splat(*overlay.turn.values),
              origin = splat(overlay.centre ? *overlay.centre : 0);
    Vec total{};
    for (Index i = first; i < last; i += kLanes) {
      const Vec gaps = write(source.read(i, last) * turn, goal.read(i, last), origin, i, last - i);
      total = multiply_add(gaps, gaps, total);
      store_first(residuals + i, last - i, abs(gaps) * overlay.unit);
    }
    return total;
  }

  FASTMVA_INLINE Vec write_strips(const Padded& moved, const Padded& fixed, Index first,
                                  Index last) const {
    const Index width = fixed.width(), stride = fixed.stride();
    const double *x = moved.row(0), *y = fixed.row(0);
    Vec total{};
    for (Index top = first; top < last; top += kLanes) {
      Vec squares[kLanes] = {};
      for (Index j = 0; j < width; j += kLanes) {
        const Vec origin = overlay.centre ? load_first(overlay.centre + j, width - j) : Vec{};
        FASTMVA_UNROLL
        for (int r = 0; r < kLanes; ++r) {
          if (top + r >= last) continue;
          const Index from = (top + r - first) * stride + j;
          const Vec gaps =
              write(load(x + from), load(y + from), origin, (top + r) * width + j, width - j);
          squares[r] = multiply_add(gaps, gaps, squares[r]);
        }
      }
      transpose(squares);
      FASTMVA_UNROLL
      for (int r = 1; r < kLanes; ++r) squares[0] += squares[r];
      total += squares[0];
      store_first(residuals + top, last - top, sqrt(squares[0]) * overlay.unit);
    }
    return total;
  }
};

}  // namespace

double superimpose(const Host& host, const Overlay& overlay, double* aligned, double* target,
                   double* residuals) {
  const Index rows = overlay.target.table.rows, width = overlay.turn.columns;
  const double cycles = cycles_of(overlay.source.table, width) + 4.0 * rows * width;
  Team team(host, cycles);
  const Padded turn(overlay.turn);
  PerWorker<Projection> projections(team, overlay.turn);
  PerWorker<Padded> goals(team, kBand, width);
  std::vector<double> band_squares(divide_up(rows, kBand));
  for_each_band(team, rows, cycles, [&](Index first, Index last, int worker) {
    const Writer writer{overlay, aligned, target, residuals};
    double& squares = band_squares[first / kBand];
    if (overlay.turn.rows == 1 && width == 1) {
      squares = sum_of(writer.write_column(first, last));
      return;
    }
    projections[worker].compute(overlay.source, first, last, turn);
    fill_strip(overlay.target, first, last, goals[worker]);
    squares = sum_of(writer.write_strips(projections[worker].scores, goals[worker], first, last));
  });
  return std::accumulate(band_squares.begin(), band_squares.end(), 0.0) * overlay.unit *
         overlay.unit;
}

}  // namespace fastmva::ordination
