#include "hierarchy/neighbours/kd_tree.h"

#include <string_view>

#include "distance/measure.h"

namespace fastmva {

std::optional<TreeMetric> tree_metric(const SourceSpec& spec) {
  const Table& table = spec.table;
  if (!table.values || spec.metric.weights || !suits_kd_tree(table.rows, table.columns)) return {};
  if (!is_moderate(table)) return {};
  const std::string_view name = spec.metric.name;
  if (name == "euclidean") return TreeMetric{Norm::kSquares, true};
  if (name == "sqeuclidean") return TreeMetric{Norm::kSquares, false};
  if (name == "cityblock") return TreeMetric{Norm::kSum, false};
  if (name == "chebyshev") return TreeMetric{Norm::kLargest, false};
  return {};
}

struct KdTree::Workspace {
  Buffer<double> keys, points;
  Buffer<Index> order;
};

namespace {

// The value of rank `rank`, by Hoare's selection with partitions that do not branch.
// `keys` is followed by as much spare room, and both are overwritten.
double select_rank(double* keys, Index count, Index rank) {
  double *values = keys, *spare = keys + count;
  for (int round = 0; count > 8 && round < 64; ++round) {
    const double a = values[count / 4], b = values[count / 2], c = values[3 * count / 4];
    const double pivot = max(min(a, b), min(max(a, b), c));
    Index below = 0, above = 0;
    for (Index k = 0; k < count; ++k) {
      const double value = values[k];
      values[below] = spare[above] = value;
      below += value < pivot;
      above += value > pivot;
    }
    if (rank < below) {
      count = below;
    } else if (rank >= count - above) {
      rank -= count - above, count = above;
      std::swap(values, spare);
    } else {
      return pivot;
    }
  }
  std::nth_element(values, values + rank, values + count);
  return values[rank];
}

}  // namespace

KdTree::KdTree(const Table& table, Items rows, Norm norm, Team& team)
    : columns_(table.columns),
      norm_(norm),
      order_(index_range(0, rows.size())),
      points_(size() * columns_),
      boxes_(2 * root().last * 2 * columns_),
      cuts_(2 * root().last) {
  for (Index k = 0; k < size(); ++k)
    for (Index c = 0; c < columns_; ++c) points_[k * columns_ + c] = table.row(rows[k])[c];

  // Level by level at the top, and then whole subtrees, which fit in the cache.
  constexpr Index kSubtreeLeaves = 512;
  PerWorker<Workspace> workspaces(team);
  std::vector<Node> level{root()};
  while (level[0].last - level[0].first > kSubtreeLeaves) {
    team.run(level.size(), 30.0 * size(), [&](Index k, int w) { split(level[k], workspaces[w]); });
    std::vector<Node> children;
    for (const Node node : level) children.insert(children.end(), {node.left(), node.right()});
    level = std::move(children);
  }
  team.run(level.size(), 300.0 * size(),
           [&](Index k, int w) { split_all(level[k], workspaces[w]); });
}

void KdTree::split_all(Node node, Workspace& workspace) {
  split(node, workspace);
  if (node.is_leaf()) return;
  split_all(node.left(), workspace);
  split_all(node.right(), workspace);
}

// Finds the node's box, and divides its points across the box's longest side.
void KdTree::split(Node node, Workspace& workspace) {
  const Index first = node.first * kLeaf, count = min(size(), node.last * kLeaf) - first;
  const Index columns = columns_;
  double *points = &points_[first * columns], *low = box(node), *high = low + columns;
  for (Index c = 0; c < columns; c += kLanes) {
    Vec lowest = splat(kInfinity), highest = -lowest;
    for (Index k = 0; k < count; ++k) {
      const Vec values = load_first(points + k * columns + c, columns - c);
      lowest = min(lowest, values), highest = max(highest, values);
    }
    store_first(low + c, columns - c, lowest);
    store_first(high + c, columns - c, highest);
  }
  if (node.is_leaf()) return;

  Index widest = 0;
  for (Index c = 1; c < columns; ++c)
    if (high[c] - low[c] > high[widest] - low[widest]) widest = c;
  const Index on_left = node.middle() * kLeaf - first;
  double* keys = workspace.keys.reserve(2 * count);
  for (Index k = 0; k < count; ++k) keys[k] = points[k * columns + widest];
  const double cut = select_rank(keys, count, on_left);
  cuts_[node.number] = {cut, widest};

  Index ties_on_left = on_left;
  for (Index k = 0; k < count; ++k) ties_on_left -= points[k * columns + widest] < cut;
  double* moved = workspace.points.reserve(count * columns);
  Index* moved_order = workspace.order.reserve(count);
  for (Index k = 0, left = 0, right = on_left; k < count; ++k) {
    const double key = points[k * columns + widest];
    const bool goes_left = key == cut ? ties_on_left-- > 0 : key < cut;
    const Index to = right + (left - right) * goes_left;
    left += goes_left, right += !goes_left;
    moved_order[to] = order_[first + k];
    for (Index c = 0; c < columns; c += kLanes)
      store_first(moved + to * columns + c, columns - c,
                  load_first(points + k * columns + c, columns - c));
  }
  std::copy_n(moved, count * columns, points);
  std::copy_n(moved_order, count, &order_[first]);
}

}  // namespace fastmva
