#include "hierarchy/trees/layout.h"

#include <algorithm>

namespace fastmva::trees {

void leaf_order(const LinkageMatrix& matrix, Index* out) {
  const Tree tree(matrix);
  const LeafOrder order(tree);
  std::copy_n(order.leaves().begin(), tree.leaves(), out);
}

Index lay_out(const LinkageMatrix& matrix, Truncation truncation, const Layout& layout) {
  const Tree tree(matrix);
  const auto opens = [&](Index node, Index level) {
    const Index row = node - tree.leaves();
    // SciPy never hides the first merge for its level, and the dictionaries are to be the same.
    return row >= truncation.first_row && (level <= truncation.last_level || row == 0);
  };
  Index tips = 0, links = 0;
  std::vector<Index> open_gaps;
  std::vector<bool> is_link(tree.nodes());
  walk(tree, opens, [&](Visit visit) {
    const Index node = visit.node;
    if (visit.stage == Visit::kTip) {
      layout.x[node] = kTipSpacing * (tips + 0.5);
      layout.tips[tips++] = node;
    } else if (visit.stage == Visit::kBetween) {
      open_gaps.push_back(tips - 1);
    } else if (visit.stage == Visit::kAfter) {
      layout.x[node] = (layout.x[tree.left(node)] + layout.x[tree.right(node)]) / 2;
      layout.gaps[links] = open_gaps.back();
      layout.links[links++] = node;
      open_gaps.pop_back();
      is_link[node] = true;
    }
  });
  for (Index node = tree.root(); !tree.is_leaf(node); --node)
    if (!is_link[node]) layout.x[tree.left(node)] = layout.x[tree.right(node)] = layout.x[node];
  return tips;
}

}  // namespace fastmva::trees
