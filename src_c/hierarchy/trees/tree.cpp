#include "hierarchy/trees/tree.h"

#include <stdexcept>

namespace fastmva::trees {

Tree::Tree(const LinkageMatrix& matrix) : leaves_(matrix.leaves), merges_(matrix.rows) {
  std::vector<bool> is_used(nodes());
  for (Index row = 0; row < matrix.rows; ++row) {
    const auto refuse = [&](const std::string& fault) {
      throw std::invalid_argument("Z is not a valid linkage: row " + std::to_string(row) + " " +
                                  fault + ".");
    };
    const auto read_child = [&](double value) {
      if (!(value >= 0 && value < leaves_ + row && value == Index(value)))
        refuse("joins something that is neither an item nor an earlier cluster");
      const Index child = Index(value);
      if (is_used[child]) refuse("uses node " + std::to_string(child) + " a second time");
      is_used[child] = true;
      return child;
    };
    const double* values = matrix.values + 4 * row;
    const Index left = read_child(values[0]), right = read_child(values[1]);
    const Index count = size(left) + size(right);
    if (!(values[2] >= 0)) refuse("has a height that is negative or NaN");
    if (values[3] != count)
      refuse(std::string(values[3] > count ? "counts excessive" : "miscounts its") +
             " observations, which number " + std::to_string(count));
    merges_[row] = {left, right, count, values[2]};
  }
}

void Tree::put_smaller_children_first() {
  for (Index row = 0; row < merges_.size(); ++row) {
    Merge& merge = merges_[row];
    if (size(merge.left) > size(merge.right)) std::swap(merge.left, merge.right);
  }
}

LeafOrder::LeafOrder(const Tree& tree)
    : tree_(tree), starts_(tree.nodes()), leaves_(tree.leaves()), joins_(tree.leaves() - 1) {
  starts_[tree.root()] = 0;
  for (Index node = tree.root(); !tree.is_leaf(node); --node) {
    const Index middle = starts_[node] + tree.size(tree.left(node));
    starts_[tree.left(node)] = starts_[node];
    starts_[tree.right(node)] = middle;
    joins_[middle - 1] = node;
  }
  for (Index leaf = 0; leaf < tree.leaves(); ++leaf) leaves_[starts_[leaf]] = leaf;
}

void check(const LinkageMatrix& matrix) { static_cast<void>(Tree(matrix)); }

}  // namespace fastmva::trees
