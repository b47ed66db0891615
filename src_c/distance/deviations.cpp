#include "distance/deviations.h"

#include "base/team.h"
#include "distance/real_metrics.h"

namespace fastmva {

namespace {

// Of kLanes columns. From `origin` and times `scale` nothing overflows, and a constant column is 0.
struct Summary {
  Vec low = splat(kInfinity), high = splat(-kInfinity), count{};
  Vec origin{}, scale{}, mean{}, squares{};

  Vec moved(Vec cells) const { return (cells - origin) * scale; }
};

// `for_each(visit)` calls visit(summary, cells, times) for all the cells of some columns. NaN is no
// cell, and `times` says how many each stands for.
template <class ForEach>
void summarise(std::vector<Summary>& summaries, ForEach for_each) {
  const auto if_present = [](Vec cells, Vec term) { return select(cells == cells, term, Vec{}); };
  for_each([&](Summary& of, Vec cells, auto times) {
    of.low = min(cells, of.low), of.high = max(cells, of.high);
    of.count += if_present(cells, times * splat(1.0));
  });
  for (Summary& of : summaries) {
    of.origin = select(of.count > 0.0, min(max(Vec{}, of.low), of.high), Vec{});
    of.scale = unit_scale(max(of.high - of.origin, of.origin - of.low));
  }
  for_each([&](Summary& of, Vec cells, auto times) {
    of.mean += if_present(cells, times * of.moved(cells));
  });
  for (Summary& of : summaries) of.mean /= of.count;
  for_each([&](Summary& of, Vec cells, auto times) {
    const Vec gap = of.moved(cells) - of.mean;
    of.squares += if_present(cells, times * (gap * gap));
  });
}

void summarise_dense(const Table& table, std::vector<Summary>& summaries, Team& team) {
  constexpr Index kRows = 64;  // for which a summary stays in registers
  summarise(summaries, [&](auto visit) {
    for (Index first = 0; first < table.rows; first += kRows) {
      if (first % (64 * kRows) == kRows) team.checkpoint();
      for (Index k = 0; k < table.columns; k += kLanes) {
        Summary summary = summaries[k / kLanes];
        for (Index i = first; i < min(table.rows, first + kRows); ++i)
          visit(summary, load_first(table.row(i) + k, table.columns - k), Unweighted{});
        summaries[k / kLanes] = summary;
      }
    }
  });
}

void summarise_sparse(const SparseRows& table, std::vector<Summary>& summaries, Team& team) {
  const Index stored = table.starts[table.rows];
  std::vector<double> zeros(kLanes * summaries.size(), double(table.rows));
  for (Index at = 0; at < stored; ++at) --zeros[table.places[at]];
  const Vec lanes = lane_numbers<Vec>();
  summarise(summaries, [&](auto visit) {
    for (Index at = 0; at < stored; ++at) {
      if (at % (1 << 20) == 1 << 19) team.checkpoint();
      const Index k = table.places[at];
      const Vec cell = select(lanes == double(k % kLanes), splat(table.values[at]), splat(kNaN));
      visit(summaries[k / kLanes], cell, Unweighted{});
    }
    for (Index k = 0; k < table.columns; k += kLanes) {
      const Vec times = load(&zeros[k]);
      visit(summaries[k / kLanes], select(times > 0.0, Vec{}, splat(kNaN)), times);
    }
  });
}

}  // namespace

void deviations(const Host& host, const SparseRows& table, double* origins, double* deviations) {
  Team team(host, 0);
  std::vector<Summary> summaries(divide_up(table.columns, kLanes));
  table.starts ? summarise_sparse(table, summaries, team)
               : summarise_dense({table.values, table.rows, table.columns}, summaries, team);
  for (Index k = 0; k < table.columns; k += kLanes) {
    const Summary& of = summaries[k / kLanes];
    store_first(origins + k, table.columns - k, of.origin);
    store_first(deviations + k, table.columns - k,
                sqrt(max(of.squares / (of.count - 1.0), Vec{})) / of.scale);
  }
}

}  // namespace fastmva
