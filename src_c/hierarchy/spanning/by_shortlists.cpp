// Borůvka's rounds run on the shortlists for as long as those, and a few whole rows, prove edges.
// Few components are then left, and one more sweep finds the shortest edge between each two.
#include <tuple>

#include "hierarchy/neighbours/shortlists.h"
#include "hierarchy/spanning/boruvka.h"
#include "hierarchy/spanning/forest.h"
#include "hierarchy/spanning/prim.h"
#include "hierarchy/union_find.h"

namespace fastmva {

namespace {

using Labels = LargeVector<std::int32_t>;

// Rows for one item in so many cost about a third of a sweep.
constexpr Index kItemsPerRow = 32;

// Returns each item's final bound on the distance to another component.
std::vector<Neighbour> grow_proven(Forest& forest, const Shortlists& shortlists, Team& team) {
  const Labels& labels = forest.labels();
  std::vector<Neighbour> nearest(shortlists.count());
  std::vector<std::int8_t> passed(shortlists.count());
  do {
    team.run_ranges(nearest.size(), 1024, 20.0 * nearest.size(), [&](Index i, Index last, int) {
      for (; i < last; ++i) {
        const Shortlist& list = shortlists.lists[i];
        nearest[i] = {shortlists.radii[i], kNone};
        for (std::int8_t& k = passed[i]; k < Shortlist::kLength; ++k) {
          const Index other = list.rivals[k].unit;
          if (other == kNone || labels[other] == labels[i]) continue;
          nearest[i] = {list.distances[k], other};
          break;
        }
      }
    });
  } while (forest.components() > 1 && forest.grow(nearest));
  return nearest;
}

// The items whose bounds keep their components from taking an edge. One component need not take
// any, so the one with most of them is left out.
std::vector<Index> doubters(const Forest& forest, Span<Neighbour> nearest, double limit) {
  const Labels& labels = forest.labels();
  std::vector<double> shortest(forest.components(), limit);
  for (Index i = 0; i < nearest.size(); ++i)
    if (nearest[i].item != kNone)
      shortest[labels[i]] = min(shortest[labels[i]], nearest[i].distance);
  std::vector<Index> items, counts(forest.components());
  for (Index i = 0; i < nearest.size(); ++i)
    if (nearest[i].distance < shortest[labels[i]]) items.push_back(i), ++counts[labels[i]];
  const Index spared = std::max_element(counts.begin(), counts.end()) - counts.begin();
  const auto is_spared = [&](Index i) { return labels[i] == spared; };
  items.erase(std::remove_if(items.begin(), items.end(), is_spared), items.end());
  return items;
}

// From here on these items' lists speak only of other components.
void list_outsiders(Items items, const Source& source, const Forest& forest, double limit,
                    Shortlists& shortlists, Team& team) {
  const Labels& labels = forest.labels();
  const std::vector<Index> all = index_range(0, source.size());
  PerWorker<Tile> tiles(team);
  PerWorker<Buffer<double>> rows(team, source.size());
  team.run(items.size(), items.size() * source.size() * source.cycles_in_row(),
           [&](Index k, int worker) {
             const Index i = items[k];
             double* row = rows[worker].data();
             source.read_row(i, all, row, tiles[worker]);
             Shortlist& list = shortlists.lists[i];
             list.clear(limit);
             for (const Index j : all)
               if (row[j] < list.last() && labels[j] != labels[i])
                 list.insert(row[j], {static_cast<std::int32_t>(j), 1});
             shortlists.radii[i] = list.last();
           });
}

// Kruskal's (1956) algorithm. The order is total, so it may run on parts of the edges first.
void keep_spanning(Merges& edges, const Forest& forest) {
  std::sort(edges.begin(), edges.end(), [](const Merge& x, const Merge& y) {
    return std::tie(x.height, x.a, x.b) < std::tie(y.height, y.a, y.b);
  });
  UnionFind sets(forest.components());
  const auto closes_cycle = [&](const Merge& edge) {
    return !sets.join(forest.labels()[edge.a], forest.labels()[edge.b]);
  };
  std::size_t kept = 0;
  for (const Merge& edge : edges)
    if (!closes_cycle(edge)) edges[kept++] = edge;
  edges.resize(kept);
}

// Collects the shortest edge from some rows of one component to each other component.
class Bridges {
 public:
  Bridges(const Source& source, const Forest& forest, double limit)
      : source_(source), forest_(forest), limit_(limit), lowest_(source.width() + kLanes) {}

  void add_rows(Items rows, Team& team) {
    shortest_.assign(forest_.components(), {kNone, kNone, limit_});
    shortest_[forest_.labels()[rows[0]]].height = 0;
    const auto scan = [&](Items some, Index left, Index right) {
      scan_tile(some, left, right);
      team.checkpoint();
    };
    for_each_band(source_, rows, [&](Items band) {
      for_each_tile(source_, band, tile_, scan, Precision::kScreen);
    });
    for (const Merge& edge : shortest_)
      if (edge.a != kNone) edges.push_back(edge);
    if (edges.size() < 8 * shortest_.size()) return;
    keep_spanning(edges, forest_);
    if (edges.size() + 1 == shortest_.size())
      limit_ = std::nextafter(edges.back().height, kInfinity);
  }

  Merges edges;

 private:
  void scan_tile(Items rows, Index left, Index right) {
    double* lowest = lowest_.data() - left;
    std::fill(lowest + left, lowest + right, kInfinity);
    for (Index r = 0; r < rows.size(); ++r) {
      const double *row = tile_.row(r), *next_row = tile_.row(min(r + 1, rows.size() - 1));
      for (Index j = max(left, rows[r] + 1); j < right; j += kLanes) {
        prefetch_far(next_row + j);
        store(lowest + j, min(load_first(row + j, right - j), load(lowest + j)));
      }
    }
    for (Index j = left; j < right; ++j) {
      Merge& edge = shortest_[forest_.labels()[j]];
      if (!(lowest[j] < edge.height)) continue;
      for (Index r = 0; r < rows.size() && rows[r] < j; ++r) {
        double length = tile_.row(r)[j];
        if (length < edge.height && source_.is_computed())
          source_.read_pairs({&rows[r], 1}, {&j, 1}, &length, pair_tile_);
        if (length < edge.height) edge = {rows[r], j, length};
      }
    }
  }

  const Source& source_;
  const Forest& forest_;
  double limit_;
  Merges shortest_;
  std::vector<double> lowest_;
  Tile tile_, pair_tile_;
};

Merges bridge(const Source& source, const Forest& forest, std::vector<Index> rows, double limit,
              Team& team) {
  const Labels& labels = forest.labels();
  if (!source.is_on_disk())
    std::stable_sort(rows.begin(), rows.end(),
                     [&](Index a, Index b) { return labels[a] < labels[b]; });
  std::vector<Index> starts;
  for (std::size_t k = 0; k < rows.size(); ++k)
    if (!k || labels[rows[k]] != labels[rows[k - 1]] || k - starts.back() == Tile::kMaxRows)
      starts.push_back(k);
  starts.push_back(rows.size());

  PerWorker<Bridges> found(team, source, forest, limit);
  team.run(starts.size() - 1, source.cycles_per_sweep(), [&](Index block, int worker) {
    found[worker].add_rows(Items(rows).slice(starts[block], starts[block + 1]), team);
  });
  Merges edges;
  for (int worker = 0; worker < found.size(); ++worker)
    edges.insert(edges.end(), found[worker].edges.begin(), found[worker].edges.end());
  keep_spanning(edges, forest);
  return edges;
}

}  // namespace

Merges span_by_shortlists(Source& source, double limit, Team& team) {
  team.set_progress(0, 0.5);
  Shortlists shortlists = sweep(source, limit, team);
  make_exact(shortlists, source, team);
  Forest forest(source.size());
  std::vector<Neighbour> nearest = grow_proven(forest, shortlists, team);
  for (Index rows = source.is_on_disk() ? 0 : source.size() / kItemsPerRow;
       forest.components() > 1;) {
    const std::vector<Index> items = doubters(forest, nearest, limit);
    if (items.empty() || (rows -= items.size()) < 0) break;
    list_outsiders(items, source, forest, limit, shortlists, team);
    nearest = grow_proven(forest, shortlists, team);
  }
  if (forest.components() == 1) return std::move(forest.edges());

  std::vector<Index> open;
  std::vector<bool> is_open(forest.components());
  for (Index i = 0; i < source.size(); ++i)
    if (nearest[i].distance < limit) open.push_back(i), is_open[forest.labels()[i]] = true;
  // Nearly equal distances defeat a screen's bounds, and leave most items on their own.
  if (!source.is_on_disk() && std::count(is_open.begin(), is_open.end(), true) > source.size() / 8)
    return prim(source, team);
  team.set_progress(0.5, 1);
  const Merges bridges = bridge(source, forest, std::move(open), limit, team);
  forest.edges().insert(forest.edges().end(), bridges.begin(), bridges.end());
  return std::move(forest.edges());
}

}  // namespace fastmva
