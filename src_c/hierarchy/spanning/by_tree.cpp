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
        nearest_(tree.size()),
        known_(tree.size()),
        shortest_(tree.size()),
        node_labels_(2 * tree.root().last) {}

  Merges run() {
    const Index count = tree_.size();
    std::fill_n(nearest_.data(), count, Neighbour{0, kNone});
    do {
      team_.set_progress(1 - std::log(forest_.components()) / std::log(count + 1));
      for (Index label = 0; label < forest_.components(); ++label)
        shortest_[label].store(limit_, std::memory_order_relaxed);
      label_nodes(tree_.root());
      team_.run_ranges(count, 4096, 10.0 * count, [&](Index k, Index last, int) {
        for (; k < last; ++k) recall(k);
      });
      team_.run_ranges(count, 1024, tree_.cycles_per_search(), [&](Index k, Index last, int) {
        for (; k < last; k += kRun) search_run(k);
      });
    } while (forest_.grow({nearest_.data(), count}) && forest_.components() > 1);
    return std::move(forest_.edges());
  }

 private:
  // Finding a few more, a little farther out, spares most points the next round's search.
  static constexpr int kKept = 3;
  static constexpr double kOvershoot = 2;
  static constexpr Index kRun = 2 * KdTree::kLeaf;

  // A point's nearest in other components, as of its last search. Empty places hold a bound.
  struct Known {
    double distance[kKept];
    std::int32_t item[kKept];
  };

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
    Known& known = known_[k];
    if (nearest_[k].item == kNone) return;
    if (label(nearest_[k].item) != label(k)) return offer(k);
    int first = 1;
    while (first < kKept && known.item[first] != kNone && label(known.item[first]) == label(k))
      ++first;
    for (int place = 0; place < kKept; ++place) {
      known.distance[place] = known.distance[min(first + place, kKept - 1)];
      known.item[place] = first + place < kKept ? known.item[first + place] : std::int32_t{kNone};
    }
    publish(k);
  }

  void publish(Index k) {
    nearest_[k] = {known_[k].distance[0], known_[k].item[0]};
    if (nearest_[k].item != kNone) offer(k);
  }

  // A lost race leaves a longer edge in place, which only prunes less.
  void offer(Index k) {
    std::atomic<double>& shortest = shortest_[label(k)];
    const double old = shortest.load(std::memory_order_relaxed);
    if (nearest_[k].distance < old) shortest.store(nearest_[k].distance, std::memory_order_relaxed);
  }

  double shortest_of(Index k) const { return shortest_[label(k)].load(std::memory_order_relaxed); }

  // Few points need a search after the first rounds, so those of a run fill packets together. They
  // all start from its middle, so that ties fall the same way whichever others are needed.
  void search_run(Index first) {
    const Index last = min(tree_.size(), first + kRun);
    Index needed[kRun], count = 0;
    for (Index k = first; k < last; ++k) {
      needed[count] = k;
      count += (nearest_[k].item == kNone) & (nearest_[k].distance <= shortest_of(k));
    }
    for (Index k = 0; k < count; k += kLanes)
      search((first + last) / 2, {needed + k, min<Index>(kLanes, count - k)});
  }

  void search(Index home, Items packet) {
    const auto point_in = [&](int lane) { return packet[min<Index>(lane, packet.size() - 1)]; };
    const auto of_lanes = [&](auto value) {
      return lanewise<Vec>([&](int lane) { return value(point_in(lane)); });
    };
    const Vec reaches = of_lanes([&](Index k) { return shortest_of(k); }) * kOvershoot + 0x1p-1000;
    const Vec own = of_lanes([&](Index k) { return label(k); });
    const auto foreign = [&](double other, Vec distance) {
      return select(own == other, splat(kInfinity), distance);
    };
    NearestInLanes<kKept> found(reaches);
    const auto enter = [&](KdTree::Node node, Vec least) {
      return found.wants(foreign(node_labels_[node.number], least));
    };
    tree_.search(home, point_in, enter,
                 [&](Index other, Vec norm) { found.offer(foreign(label(other), norm), other); });
    for (int lane = 0; lane < packet.size(); ++lane) {
      for (int place = 0; place < kKept; ++place) {
        known_[packet[lane]].distance[place] = found.distances[place][lane];
        known_[packet[lane]].item[place] = static_cast<std::int32_t>(found.items[place][lane]);
      }
      publish(packet[lane]);
    }
  }

  const KdTree& tree_;
  const double limit_;
  Team& team_;
  Forest forest_;
  Buffer<Neighbour> nearest_;  // of each point, outside its component
  Buffer<Known> known_;
  Buffer<std::atomic<double>> shortest_;  // of each component's edges so far
  std::vector<std::int32_t> node_labels_;
};

}  // namespace

Merges span_by_tree(const KdTree& tree, double limit, Team& team) {
  return Rounds(tree, limit, team).run();
}

}  // namespace fastmva
