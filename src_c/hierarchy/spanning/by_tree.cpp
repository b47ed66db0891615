// Borůvka's rounds on a k-d tree (Bentley and Friedman 1978). A search skips the nodes that lie
// wholly in its own component, and those beyond the shortest edge that the component has found.
#include "hierarchy/spanning/boruvka.h"
#include "hierarchy/spanning/forest.h"

namespace fastmva {

namespace {

class Rounds {
 public:
  Rounds(const KdTree& tree, double limit, Team& team)
      : tree_(tree),
        limit_(limit),
        team_(team),
        forest_(tree.size()),
        nearest_(tree.size(), {0, kNone}),
        shortest_(tree.size()),
        node_labels_(2 * tree.root().last) {}

  Merges run() {
    const Index count = tree_.size();
    do {
      team_.set_progress(1 - std::log(forest_.components()) / std::log(count + 1));
      for (Index label = 0; label < forest_.components(); ++label)
        shortest_[label].store(limit_, std::memory_order_relaxed);
      label_nodes(tree_.root());
      team_.run_ranges(count, 4096, 10.0 * count, [&](Index k, Index last, int) {
        for (; k < last; ++k) recall(k);
      });
      team_.run_ranges(count, 1024, tree_.cycles_per_search(), [&](Index packet, Index last, int) {
        for (; packet < last; packet += kLanes) search(packet);
      });
    } while (forest_.grow(nearest_) && forest_.components() > 1);
    return std::move(forest_.edges());
  }

 private:
  std::int32_t label(Index k) const { return forest_.labels()[k]; }

  // A node has the label of its points if they all agree.
  std::int32_t label_nodes(KdTree::Node node) {
    bool is_mixed = false;
    const std::int32_t first = label(node.first * KdTree::kLeaf);
    if (node.is_leaf()) {
      for (Index k = node.first * KdTree::kLeaf; k < min(tree_.size(), node.last * KdTree::kLeaf);
           ++k)
        is_mixed |= label(k) != first;
    } else {
      is_mixed = (label_nodes(node.left()) != first) | (label_nodes(node.right()) != first);
    }
    return node_labels_[node.number] = is_mixed ? std::int32_t{kNone} : first;
  }

  // A neighbour that is still outside is still the nearest; otherwise its distance is a bound.
  void recall(Index k) {
    Neighbour& known = nearest_[k];
    if (known.item == kNone) return;
    label(known.item) == label(k) ? void(known.item = kNone) : offer(label(k), known.distance);
  }

  // A lost race leaves a longer edge in place, which only prunes less.
  void offer(Index component, double length) {
    std::atomic<double>& shortest = shortest_[component];
    shortest.store(min(length, shortest.load(std::memory_order_relaxed)),
                   std::memory_order_relaxed);
  }

  // Reaches just past the component's shortest edge, so that ties are found whoever runs first.
  double reach(Index k) const {
    if (k >= tree_.size() || nearest_[k].item != kNone) return 0;
    const double shortest = shortest_[label(k)].load(std::memory_order_relaxed);
    if (nearest_[k].distance > shortest) return 0;
    return shortest < kInfinity ? bit_cast<double>(bit_cast<Index>(shortest) + 1) : kInfinity;
  }

  void search(Index packet) {
    const Vec reaches = lanewise<Vec>([&](int lane) { return reach(packet + lane); });
    const unsigned searching = lanes_below(Vec{}, reaches);
    if (!searching) return;
    const Vec own =
        lanewise<Vec>([&](int lane) { return label(min(packet + lane, tree_.size() - 1)); });
    Vec best = reaches, found = splat<double>(kNone);
    const auto foreign = [&](double other, Vec distance) {
      return select(own == other, splat(kInfinity), distance);
    };
    const auto enter = [&](KdTree::Node node, Vec to_box) {
      return lanes_below(foreign(node_labels_[node.number], to_box), best);
    };
    tree_.search(packet, enter, [&](Index other, Vec norm) {
      const Vec distance = foreign(label(other), norm);
      found = select(distance < best, splat(double(other)), found);
      best = min(distance, best);
    });
    for_each_bit(searching, [&](int lane) {
      nearest_[packet + lane] = {best[lane], static_cast<Index>(found[lane])};
      if (found[lane] != kNone) offer(label(packet + lane), best[lane]);
    });
  }

  const KdTree& tree_;
  const double limit_;
  Team& team_;
  Forest forest_;
  std::vector<Neighbour> nearest_;             // of each point, outside its component
  std::vector<std::atomic<double>> shortest_;  // of each component's edges so far
  std::vector<std::int32_t> node_labels_;
};

}  // namespace

Merges span_by_tree(const KdTree& tree, double limit, Team& team) {
  return Rounds(tree, limit, team).run();
}

}  // namespace fastmva
