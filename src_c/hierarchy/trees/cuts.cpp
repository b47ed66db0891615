#include "hierarchy/trees/cuts.h"

#include <functional>
#include <numeric>

#include "base/team.h"

namespace fastmva::trees {

namespace {

void write_peaks(const Tree& tree, double* out) {
  const auto peak = [&](Index node) { return tree.is_leaf(node) ? 0 : out[node - tree.leaves()]; };
  for (Index node = tree.leaves(); node < tree.nodes(); ++node)
    out[node - tree.leaves()] =
        std::max({tree.height(node), peak(tree.left(node)), peak(tree.right(node))});
}

// Level by level from the deepest, each from the left.
std::vector<Index> rows_from_below(const Tree& tree) {
  std::vector<Index> rows{tree.root() - tree.leaves()};
  for (std::size_t next = 0; next < rows.size(); ++next) {
    const Index node = rows[next] + tree.leaves();
    for (const Index child : {tree.right(node), tree.left(node)})
      if (!tree.is_leaf(child)) rows.push_back(child - tree.leaves());
  }
  std::reverse(rows.begin(), rows.end());
  return rows;
}

// `tops` is workspace, with a place for each node.
void cut_once(const Tree& tree, const double* keys, double limit, Index* tops, Index* labels) {
  std::iota(tops, tops + tree.nodes(), Index{0});
  for (Index node = tree.root(); !tree.is_leaf(node); --node)
    if (keys[node - tree.leaves()] <= limit)
      tops[tree.left(node)] = tops[tree.right(node)] = tops[node];

  // Once a cluster has a label, its top node holds the label's complement, which is negative.
  Index clusters = 0;
  for (Index leaf = 0; leaf < tree.leaves(); ++leaf) {
    Index& mark = tops[tops[leaf]];
    if (mark >= 0) mark = ~clusters++;
    labels[leaf] = ~mark;
  }
}

}  // namespace

void peaks(const LinkageMatrix& matrix, double* out) { write_peaks(Tree(matrix), out); }

void ranks(const LinkageMatrix& matrix, double* out) {
  const Tree tree(matrix);
  write_peaks(tree, out);
  double* const end = out + matrix.rows;
  if (std::adjacent_find(out, end, std::greater_equal<>()) == end) return std::iota(out, end, 0.0);
  std::vector<Index> rows = rows_from_below(tree);
  std::stable_sort(rows.begin(), rows.end(), [&](Index a, Index b) { return out[a] < out[b]; });
  for (Index rank = 0; rank < matrix.rows; ++rank) out[rows[rank]] = rank;
}

void cut(const Host& host, const LinkageMatrix& matrix, const double* keys, const double* limits,
         Index cuts, Index* labels) {
  const Tree tree(matrix);
  const double cycles = 10.0 * cuts * tree.leaves();
  Team team(host, cycles);
  PerWorker<Buffer<Index>> tops(team);
  team.set_progress(0, 1);
  team.run(cuts, cycles, [&](Index k, int worker) {
    cut_once(tree, keys, limits[k], tops[worker].reserve(tree.nodes()), labels + k * tree.leaves());
  });
}

}  // namespace fastmva::trees
