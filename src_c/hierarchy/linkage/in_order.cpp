#include "hierarchy/linkage/in_order.h"

namespace fastmva {

namespace {

template <class Fold>
double finish(double total, const Groups& groups, Index g, Index h) {
  return Fold::finish(total, groups.sizes[g], groups.spreads[g], groups.sizes[h],
                      groups.spreads[h]);
}

template <class Fold>
void measure_by(const Source& source, const Groups& groups, Merges& pairs, Team& team) {
  std::vector<std::vector<Merge*>> pairs_of(groups.count());
  for (Merge& pair : pairs) {
    pair.height = 0;
    pairs_of[pair.a].push_back(&pair), pairs_of[pair.b].push_back(&pair);
  }
  Tile tile;
  std::vector<Index> others;
  std::vector<double> entries;
  for (Index unit = 0; unit < source.size(); ++unit) {
    const Index g = groups.labels[unit];
    if (g == groups.count()) continue;
    const auto for_each_later = [&](auto visit) {
      for (Merge* pair : pairs_of[g])
        for (const Index other : groups.of(pair->a + pair->b - g))
          if (other > unit) visit(*pair, other);
    };
    others.clear();
    for_each_later([&](Merge&, Index other) { others.push_back(other); });
    std::sort(others.begin(), others.end());
    entries.resize(others.size());
    source.read_row(unit, others, entries.data(), tile);
    for_each_later([&](Merge& pair, Index other) {
      const double entry =
          entries[std::lower_bound(others.begin(), others.end(), other) - others.begin()];
      pair.height = Fold::combine(pair.height,
                                  Fold::weigh(groups.weights[unit], groups.weights[other], entry));
    });
    team.checkpoint();
  }
  for (Merge& pair : pairs) pair.height = finish<Fold>(pair.height, groups, pair.a, pair.b);
}

template <class Fold>
void fold_by(const Source& source, const Groups& groups, double* condensed, Team& team) {
  const Index count = groups.count();
  const auto row = [&](Index g) { return condensed + condensed_row(count, g); };
  std::vector<double> totals(count + 1);  // of one unit, with the later units of each group
  Tile tile;
  for (Index unit = 0; unit < source.size(); ++unit) {
    const Index g = groups.labels[unit];
    if (g == count) continue;
    for_each_tile(source, {&unit, 1}, tile, [&](Items, Index left, Index right) {
      const double *entries = tile.row(0), weight = groups.weights[unit];
      for (Index j = max(left, unit + 1); j < right; ++j) {
        double& total = totals[groups.labels[j]];
        total = Fold::combine(total, Fold::weigh(weight, groups.weights[j], entries[j]));
      }
    });
    // Groups stand in the order of their first members, so those write their rows first.
    if (unit == groups.of(g)[0]) std::fill(row(g) + g + 1, row(g) + count, 0.0);
    for (Index h = 0; h < g; ++h)
      if (totals[h] != 0) row(h)[g] = Fold::combine(row(h)[g], totals[h]);
    for (Index h = g + 1; h < count; ++h) row(g)[h] = Fold::combine(row(g)[h], totals[h]);
    std::fill(totals.begin(), totals.end(), 0.0);
    team.checkpoint();
  }
  team.run(count, 2.0 * pairs_among(count), [&](Index g, int) {
    for (Index h = g + 1; h < count; ++h) row(g)[h] = finish<Fold>(row(g)[h], groups, g, h);
  });
}

}  // namespace

void read_rows_in_order(const Source& source, Items items, Items others, double* const* rows,
                        Team& team) {
  // The entries from a band of the matrix's rows go to each of `rows` together.
  constexpr Index kBand = 16;
  const Index count = items.size();
  PerWorker<Tile> tiles(team);
  PerWorker<Buffer<double>> bands(team);
  const auto place_of = [&](Index other) -> Index {
    return std::lower_bound(items.begin(), items.end(), other) - items.begin();
  };
  team.run_ranges(
      others.size(), kBand, 10.0 * count * others.size(), [&](Index first, Index last, int worker) {
        double* band = bands[worker].reserve(kBand * count);
        for (Index k = first; k < last; ++k) {
          const Index other = others[k], m = place_of(other);
          source.read_row(other, items.slice(m, count), band + (k - first) * count + m,
                          tiles[worker]);
          if (m < count && items[m] == other && (k == 0 || others[k - 1] != other))
            source.read_row(other, others.slice(k, others.size()), rows[m] + k, tiles[worker]);
        }
        for (Index m = place_of(others[first]); m < count; ++m)
          for (Index k = first; k < last && others[k] < items[m]; ++k)
            rows[m][k] = band[(k - first) * count + m];
      });
}

void measure_in_order(const Source& source, const Groups& groups, Method method, Merges& pairs,
                      Team& team) {
  with_fold(method, [&](auto fold) { measure_by<decltype(fold)>(source, groups, pairs, team); });
}

void fold_in_order(const Source& source, const Groups& groups, Method method, double* condensed,
                   Team& team) {
  with_fold(method, [&](auto fold) { fold_by<decltype(fold)>(source, groups, condensed, team); });
}

}  // namespace fastmva
