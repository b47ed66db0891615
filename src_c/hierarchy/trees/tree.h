// A linkage matrix that has been checked, and the ways to go through it. Nothing recurses.
#pragma once

#include "base/buffer.h"
#include "hierarchy/trees/api.h"

namespace fastmva::trees {

// Nodes are numbered as in SciPy: the leaves, and then the merges, each after its children.
class Tree {
 public:
  // Throws std::invalid_argument, naming the first faulty row.
  explicit Tree(const LinkageMatrix& matrix);

  Index leaves() const { return leaves_; }
  Index nodes() const { return leaves_ + merges_.size(); }
  Index root() const { return nodes() - 1; }

  bool is_leaf(Index node) const { return node < leaves_; }
  Index left(Index node) const { return merges_[node - leaves_].left; }
  Index right(Index node) const { return merges_[node - leaves_].right; }
  Index size(Index node) const { return is_leaf(node) ? 1 : merges_[node - leaves_].size; }
  double height(Index node) const { return is_leaf(node) ? 0 : merges_[node - leaves_].height; }

  void put_smaller_children_first();

 private:
  struct Merge {
    Index left, right, size;
    double height;
  };

  Index leaves_;
  Buffer<Merge> merges_;
};

// Positions [from, to) in the order of the leaves.
struct Range {
  Index from, to;

  Index size() const { return to - from; }
  bool holds(Index position) const { return from <= position && position < to; }
};

// Where the nodes of a whole tree lie when its leaves are read from left to right.
class LeafOrder {
 public:
  explicit LeafOrder(const Tree& tree);

  Range range(Index node) const { return {starts_[node], starts_[node] + tree_.size(node)}; }
  Index position(Index leaf) const { return starts_[leaf]; }
  Span<Index> leaves() const { return {leaves_.data(), leaves_.size()}; }
  // The merge that joins the leaf at `position` to the next one.
  Index merge_after(Index position) const { return joins_[position]; }

 private:
  const Tree& tree_;
  Buffer<Index> starts_, leaves_, joins_;
};

struct Visit {
  enum Stage { kTip, kBefore, kBetween, kAfter } stage;
  Index node, parent;  // the root is its own parent
};

// Goes depth first, from the left. A merge is visited before, between and after its children if
// opens(merge, level); if not, it is a tip, as a leaf is.
template <class Opens, class Use>
void walk(const Tree& tree, Opens opens, Use use) {
  std::vector<Visit> path;
  for (Index node = tree.root();;) {
    const auto parent = [&] { return path.empty() ? node : path.back().node; };
    for (; !tree.is_leaf(node) && opens(node, Index(path.size())); node = tree.left(node)) {
      path.push_back({Visit::kBefore, node, parent()});
      use(path.back());
    }
    use(Visit{Visit::kTip, node, parent()});
    for (; !path.empty() && path.back().stage == Visit::kBetween; path.pop_back())
      use(Visit{Visit::kAfter, path.back().node, path.back().parent});
    if (path.empty()) return;
    path.back().stage = Visit::kBetween;
    use(path.back());
    node = tree.right(path.back().node);
  }
}

void check(const LinkageMatrix& matrix);

}  // namespace fastmva::trees
