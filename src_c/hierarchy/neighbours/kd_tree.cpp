#include "hierarchy/neighbours/kd_tree.h"

#include <string_view>

#include "distance/measure.h"

namespace fastmva {

std::optional<TreeMetric> tree_metric(const SourceSpec& spec) {
  const Table& table = spec.table;
  if (!table.values || spec.metric.weights || !suits_kd_tree(table.rows, table.columns)) return {};
  const auto [smallest, largest] = magnitudes_of(table);
  if (largest >= kModerate || (largest > 0 && largest <= 1 / kModerate)) return {};
  const double underflow = smallest > 1 / kModerate ? 0 : 0x1p-800;
  const std::string_view name = spec.metric.name;
  if (name == "euclidean") return TreeMetric{Norm::kSquares, true, underflow};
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

struct Median {
  double value;
  Index below;  // how many keys are less
};

// Among many keys, two quantiles of a sample first bracket it (Floyd and Rivest 1975).
template <class KeyAt>
Median find_median(KeyAt key_at, Index count, Index rank, double* room) {
  double low = -kInfinity, high = kInfinity;
  if (count > 2000) {
    const Index sample = static_cast<Index>(4 * std::sqrt(count)), middle = rank * sample / count;
    const Index margin = static_cast<Index>(1.5 * std::sqrt(sample));
    const auto quantile = [&](Index place) {
      for (Index k = 0; k < sample; ++k) room[k] = key_at(k * count / sample);
      return select_rank(room, sample, place);
    };
    low = quantile(middle - margin), high = quantile(middle + margin);
  }
  for (;; low = -kInfinity, high = kInfinity) {
    Index below = 0, within = 0;
    for (Index k = 0; k < count; ++k) {
      const double key = room[within] = key_at(k);
      below += key < low;
      within += (key >= low) & (key <= high);
    }
    if (rank < below || rank >= below + within) continue;
    std::copy_n(room, within, room + within);
    const double value = select_rank(room + within, within, rank - below);
    for (Index k = 0; k < within; ++k) below += room[k] < value;
    return {value, below};
  }
}

}  // namespace

KdTree::KdTree(const Table& table, Items rows, Norm norm, Team& team)
    : columns_(table.columns),
      norm_(norm),
      order_(index_range(0, rows.size())),
      points_(root().last * kLeaf * columns_),
      boxes_(2 * root().last * 2 * columns_),
      cuts_(2 * root().last) {
  team.run_ranges(size(), 1 << 16, 4.0 * size() * columns_, [&](Index k, Index last, int) {
    for (; k < last; ++k) std::copy_n(table.row(rows[k]), columns_, &points_[k * columns_]);
  });
  std::fill(points_.data() + size() * columns_, points_.data() + points_.size(), kInfinity);

  // Level by level at the top, and then whole subtrees, which fit in the cache.
  constexpr Index kSubtreeLeaves = 512;
  PerWorker<Workspace> workspaces(team);
  std::vector<Node> level{root()}, top;
  while (level[0].last - level[0].first > kSubtreeLeaves) {
    team.run(level.size(), 30.0 * size(), [&](Index k, int w) { split(level[k], workspaces[w]); });
    std::vector<Node> children;
    for (const Node node : level) children.insert(children.end(), {node.left(), node.right()});
    top.insert(top.end(), level.begin(), level.end());
    level = std::move(children);
  }
  team.run(level.size(), 300.0 * size(),
           [&](Index k, int w) { split_all(level[k], workspaces[w]); });
  std::for_each(top.rbegin(), top.rend(), [&](Node node) { join_boxes(node); });
}

void KdTree::split_all(Node node, Workspace& workspace) {
  if (node.is_leaf()) return bound(node, kLeaf, box(node));
  split(node, workspace);
  split_all(node.left(), workspace);
  split_all(node.right(), workspace);
  join_boxes(node);
}

// The box around `most` evenly spaced points of the node, or all if it has no more.
void KdTree::bound(Node node, Index most, double* low) const {
  const Index first = node.first * kLeaf, count = min(size(), node.last * kLeaf) - first;
  const Index columns = columns_, step = divide_up(count, most);
  for (Index c = 0; c < columns; c += kLanes) {
    Vec lowest = splat(kInfinity), highest = -lowest;
    for (Index k = 0; k < count; k += 2 * step) {
      const Vec x = load_first(point(first + k) + c, columns - c);
      const Vec y = load_first(point(first + min(k + step, count - 1)) + c, columns - c);
      lowest = min(lowest, min(x, y)), highest = max(highest, max(x, y));
    }
    store_first(low + c, columns - c, lowest);
    store_first(low + columns + c, columns - c, highest);
  }
}

void KdTree::join_boxes(Node node) {
  const double *left = box(node.left()), *right = box(node.right());
  for (Index c = 0; c < 2 * columns_; ++c)
    box(node)[c] = c < columns_ ? min(left[c], right[c]) : max(left[c], right[c]);
}

// Divides the node's points across the longest side of a sample's box.
void KdTree::split(Node node, Workspace& workspace) {
  const Index first = node.first * kLeaf, count = min(size(), node.last * kLeaf) - first;
  const Index columns = columns_;
  double *points = &points_[first * columns], low[2 * kMaxColumns], *high = low + columns;
  bound(node, 64, low);
  Index widest = 0;
  for (Index c = 1; c < columns; ++c)
    if (high[c] - low[c] > high[widest] - low[widest]) widest = c;
  const Index on_left = node.middle() * kLeaf - first;
  const auto key_at = [=](Index k) { return points[k * columns + widest]; };
  const auto [cut, below] = find_median(key_at, count, on_left, workspace.keys.reserve(3 * count));
  cuts_[node.number] = {cut, widest};

  Index ties_on_left = on_left - below;
  double* moved = workspace.points.reserve(count * columns);
  Index* moved_order = workspace.order.reserve(count);
  for (Index k = 0, left = 0, right = on_left; k < count; ++k) {
    const double key = key_at(k);
    const bool is_tied_left = (key == cut) & (ties_on_left > 0),
               goes_left = (key < cut) | is_tied_left;
    ties_on_left -= is_tied_left;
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
