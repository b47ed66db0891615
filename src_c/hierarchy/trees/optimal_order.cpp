// M(i, j) is the length of the best order, from leaf i to leaf j, of the subtree where they meet:
//
//   M(i, j) = min over h and k of M(i, h) + d(h, k) + M(k, j),
//
// with h and i on opposite sides of its left child, and k and j of its right. That is two min-plus
// products. The paper prunes them; here they are done whole, in vectors. Only the merge where two
// leaves meet needs their d, so M takes its place in one matrix, indexed by position.
#include "hierarchy/trees/optimal_order.h"

#include "distance/entry_check.h"
#include "hierarchy/trees/min_plus.h"

namespace fastmva::trees {

namespace {

class Ordering {
 public:
  Ordering(const Tree& tree, const Source& source, Team& team)
      : tree_(tree),
        order_(tree),
        source_(source),
        team_(team),
        stride_(round_up(tree.leaves(), 16) + 8),  // odd in cache lines, to spread over the sets
        matrix_(tree.leaves() * stride_),
        halfway_(tree.leaves() * tree.leaves() / 4) {}

  void find(Index* swapped) {
    read_dissimilarities();
    double all = 0, done = 0;
    for (Index node = tree_.leaves(); node < tree_.nodes(); ++node) all += work(node);
    for (Index node = tree_.leaves(); node < tree_.nodes(); ++node) {
      team_.set_progress(done / all);
      team_.checkpoint();
      join(tree_.left(node), tree_.right(node));
      done += work(node);
    }
    trace_back(swapped);
  }

 private:
  // The two leaves, by position, at the ends of a subtree's order.
  struct Ends {
    Index first, last;
  };

  double& at(Index i, Index j) const { return matrix_[i * stride_ + j]; }
  Block block(Range rows, Range columns) const {
    return {&at(rows.from, columns.from), rows.size(), columns.size(), stride_};
  }
  double work(Index node) const {
    return double(tree_.size(tree_.left(node))) * tree_.size(tree_.right(node)) * tree_.size(node);
  }

  // Where a node's order can end if it starts at `position`.
  Range opposite(Index node, Index position) const {
    if (tree_.is_leaf(node)) return order_.range(node);
    const Range left = order_.range(tree_.left(node));
    return left.holds(position) ? order_.range(tree_.right(node)) : left;
  }

  // Calls use(side, opposite side) for both sides of a merge; a leaf is its own opposite.
  template <class Use>
  void for_each_side(Index node, Use use) const {
    const Range one = opposite(node, order_.range(node).from), other = opposite(node, one.from);
    use(one, other);
    if (!tree_.is_leaf(node)) use(other, one);
  }

  void read_dissimilarities() {
    PerWorker<EntryCheck> checks(team_);
    for_each_run(source_, team_, [&](Index i, Index from, Index to, const double* row, int worker) {
      checks[worker].add(row + from, to - from);
      const Index p = order_.position(i);
      for (Index j = from; j < to; ++j)
        at(min(p, order_.position(j)), max(p, order_.position(j))) = row[j];
    });
    for (int worker = 0; worker < checks.size(); ++worker)
      if (!(checks[worker].verdict() * tree_.leaves() < kInfinity)) throw InvalidEntry();
    for (Index p = 0; p < tree_.leaves(); ++p) at(p, p) = 0;
  }

  void join(Index left, Index right) {
    const Range a = order_.range(left), b = order_.range(right);
    // The best way from i through all of the left child, and then on to k.
    const auto halfway = [&](Range i, Range k) {
      double* corner = &halfway_[(i.from - a.from) * b.size() + k.from - b.from];
      return Block{corner, i.size(), k.size(), b.size()};
    };
    for_each_side(
        left, [&](Range i, Range h) { min_plus(block(i, h), block(h, b), halfway(i, b), team_); });
    for_each_side(
        right, [&](Range j, Range k) { min_plus(halfway(a, k), block(k, j), block(a, j), team_); });
    team_.run_ranges(b.size(), 16, 2.0 * a.size() * b.size(), [&](Index first, Index last, int) {
      for (Index i = a.from; i < a.to; ++i)
        for (Index j = b.from + first; j < b.from + last; ++j) at(j, i) = at(i, j);
    });
  }

  Ends best_ends() const {
    const Range a = order_.range(tree_.left(tree_.root()));
    Ends best{0, a.to};
    for (Index i = 0; i < a.to; ++i)
      for (Index j = a.to; j < tree_.leaves(); ++j)
        if (at(i, j) < at(best.first, best.last)) best = {i, j};
    return best;
  }

  // The h and k that gave M(i, j). Their dissimilarities are gone, and so are read again.
  Ends best_junction(Index node, Index i, Index j) {
    const Range hs = opposite(tree_.left(node), i), ks = opposite(tree_.right(node), j);
    const Items leaves = order_.leaves();
    std::vector<Index> columns(leaves.begin() + ks.from, leaves.begin() + ks.to);
    std::sort(columns.begin(), columns.end());
    std::vector<double> row(ks.size());
    Ends best{hs.from, ks.from};
    double least = kInfinity;
    for (Index h = hs.from; h < hs.to; ++h) {
      source_.read_row(leaves[h], columns, row.data(), tile_);
      for (Index c = 0; c < ks.size(); ++c) {
        const Index k = order_.position(columns[c]);
        const double length = at(i, h) + row[c] + at(j, k);
        if (length < least) least = length, best = {h, k};
      }
      if (ks.size() > 64) team_.checkpoint();
    }
    return best;
  }

  void trace_back(Index* swapped) {
    std::vector<Ends> ends(tree_.nodes());
    ends[tree_.root()] = best_ends();
    for (Index node = tree_.root(); !tree_.is_leaf(node); --node) {
      const auto [first, last] = ends[node];
      const bool is_swapped = first > last;
      const Index i = min(first, last), j = max(first, last);
      const auto [h, k] = best_junction(node, i, j);
      ends[tree_.left(node)] = is_swapped ? Ends{h, i} : Ends{i, h};
      ends[tree_.right(node)] = is_swapped ? Ends{j, k} : Ends{k, j};
      swapped[node - tree_.leaves()] = is_swapped;
      team_.checkpoint();
    }
  }

  const Tree& tree_;
  const LeafOrder order_;
  const Source& source_;
  Team& team_;
  const Index stride_;
  Buffer<double> matrix_, halfway_;
  Tile tile_;
};

}  // namespace

void optimal_order(const Host& host, const SourceSpec& spec, const LinkageMatrix& matrix,
                   Index* swapped) {
  const Tree tree(matrix);
  if (tree.leaves() < 2) return;
  Team team(host, cycles_per_sweep(spec) + std::pow(tree.leaves(), 3) / (6 * kLanes));
  Ordering(tree, *make_source(spec, team), team).find(swapped);
}

}  // namespace fastmva::trees
