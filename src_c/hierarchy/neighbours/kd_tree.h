// A k-d tree (Friedman, Bentley and Finkel 1977), searched by packets of neighbouring points.
//
// The points of a packet take one lane each and walk the tree together, so a test of a box or of a
// candidate is one vector operation for them all.
#pragma once

#include <optional>

#include "distance/source.h"

namespace fastmva {

// With more columns than this, a search visits so much of the tree that a sweep is quicker.
inline bool suits_kd_tree(Index rows, Index columns) {
  return columns <= 12 && rows >> columns >= 150;
}

enum class Norm { kSquares, kSum, kLargest };

// How a tree can stand in for a metric: the root of the norm is taken last.
struct TreeMetric {
  Norm norm;
  bool takes_root;
  double doubtful = 0;  // a norm below this may have lost terms to underflow

  double finish(double value) const { return takes_root ? std::sqrt(value) : value; }
  double undo(double distance) const { return takes_root ? distance * distance : distance; }
};
std::optional<TreeMetric> tree_metric(const SourceSpec& spec);

// The few nearest so far of each lane's point, ascending. An equal goes after those it equals.
template <int Count>
struct NearestInLanes {
  Vec distances[Count], items[Count];

  explicit NearestInLanes(Vec radii) {
    std::fill_n(distances, Count, radii);
    std::fill_n(items, Count, splat(-1.0));
  }

  FASTMVA_INLINE bool wants(Vec offered) const {
    return lanes_below(offered, distances[Count - 1]);
  }

  FASTMVA_INLINE void offer(Vec offered, Index item) {
    FASTMVA_UNROLL
    for (int k = Count - 1; k >= 0; --k) {
      const Vec before = k ? distances[k - 1] : splat(-kInfinity);
      const Vec entering = select(offered < before, items[max(k - 1, 0)], splat(double(item)));
      items[k] = select(offered < distances[k], entering, items[k]);
      distances[k] = min(distances[k], max(before, offered));
    }
  }
};

// Points are numbered in the tree's own order.
class KdTree {
 public:
  static constexpr Index kMaxColumns = 12, kLeaf = 32;

  // Covers a range of leaves. Nodes are numbered in preorder.
  struct Node {
    std::int32_t number, first, last;

    bool is_leaf() const { return last - first == 1; }
    std::int32_t middle() const { return first + (last - first) / 2; }
    Node left() const { return {number + 1, first, middle()}; }
    Node right() const { return {number + 2 * (middle() - first), middle(), last}; }
  };

  KdTree(const Table& table, Items rows, Norm norm, Team& team);

  Index size() const { return order_.size(); }
  Index columns() const { return columns_; }
  const double* point(Index k) const { return &points_[k * columns_]; }
  // Where each point is among `rows`.
  const std::vector<Index>& order() const { return order_; }
  Node root() const { return {0, 0, static_cast<std::int32_t>(divide_up(size(), kLeaf))}; }
  double cycles_per_search() const { return 50.0 * size() * (1 << columns_); }

  // Searches for point_in(lane) in each lane, from the boxes nearest to the point `home`. A node is
  // entered if enter(node, Vec least distance); visit(k, Vec distance) then sees its points.
  template <class PointIn, class Enter, class Visit>
  FASTMVA_INLINE void search(Index home, PointIn point_in, Enter enter, Visit visit) const {
    Vec queries[kMaxColumns];
    for (Index c = 0; c < columns_; ++c)
      queries[c] = lanewise<Vec>([&](int lane) { return point(point_in(lane))[c]; });
    if (norm_ == Norm::kSquares)
      walk(
          home, queries, [](Vec sum, Vec gap) { return multiply_add(gap, gap, sum); }, enter,
          visit);
    if (norm_ == Norm::kSum)
      walk(home, queries, [](Vec sum, Vec gap) { return sum + abs(gap); }, enter, visit);
    if (norm_ == Norm::kLargest)
      walk(home, queries, [](Vec top, Vec gap) { return max(top, abs(gap)); }, enter, visit);
  }

 private:
  static constexpr int kAtOnce = 8;  // points of a leaf

  struct Workspace;
  void split(Node node, Workspace& workspace);
  void split_all(Node node, Workspace& workspace);
  void bound(Node node, Index most, double* low) const;
  void join_boxes(Node node);

  double* box(Node node) const { return &boxes_[node.number * 2 * columns_]; }

  template <class Add, class Enter, class Visit>
  FASTMVA_INLINE void walk(Index home, const Vec* queries, Add add, Enter enter,
                           Visit visit) const {
    const Index columns = columns_;
    Node stack[64], *top = stack;
    for (*top = root(); !top->is_leaf(); ++top) {
      const Node node = *top;
      const bool is_left = home / kLeaf < node.middle();
      top[0] = is_left ? node.right() : node.left();
      top[1] = is_left ? node.left() : node.right();
    }
    for (++top; top > stack;) {
      const Node node = *--top;
      const double *low = box(node), *high = low + columns;
      Vec to_box{};
      for (Index c = 0; c < columns; ++c)
        to_box = add(to_box, max(max(low[c] - queries[c], queries[c] - high[c]), Vec{}));
      if (!enter(node, to_box)) continue;
      if (node.is_leaf()) {
        for (Index first = node.first * kLeaf; first < node.last * kLeaf; first += kAtOnce) {
          Vec distances[kAtOnce] = {};
          const double* values = point(first);
          for (Index c = 0; c < columns; ++c) {
            FASTMVA_UNROLL
            for (int k = 0; k < kAtOnce; ++k)
              distances[k] = add(distances[k], queries[c] - values[k * columns + c]);
          }
          Vec least = distances[0];
          FASTMVA_UNROLL
          for (int k = 1; k < kAtOnce; ++k) least = min(least, distances[k]);
          if (!enter(node, least)) continue;
          FASTMVA_UNROLL
          for (int k = 0; k < kAtOnce; ++k)
            if (first + k < size()) visit(first + k, distances[k]);
        }
      } else {
        const Cut cut = cuts_[node.number];
        const bool is_left = point(home)[cut.column] < cut.value;
        *top++ = is_left ? node.right() : node.left();
        *top++ = is_left ? node.left() : node.right();
      }
    }
  }

  struct Cut {
    double value;
    Index column;
  };

  Index columns_;
  Norm norm_;
  std::vector<Index> order_;
  Buffer<double> points_, boxes_;
  Buffer<Cut> cuts_;
};

}  // namespace fastmva
