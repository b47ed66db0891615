// A priority queue of one key for each of a fixed set of items: a tree of winners (Knuth 1998,
// section 5.2.3). Unlike a heap, it takes a new key without a branch that depends on it.
#pragma once

#include "hierarchy/merges.h"

namespace fastmva {

class Tournament {
 public:
  // `key_of(item)` is called in ascending order.
  template <class KeyOf>
  Tournament(Index count, KeyOf key_of) : leaves_(power_of_two(count)), nodes_(2 * leaves_) {
    for (Index item = 0; item < leaves_; ++item)
      nodes_[leaves_ + item] = {item < count ? key_of(item) : kInfinity, item};
    for (Index node = leaves_ - 1; node > 0; --node)
      nodes_[node] = nodes_[2 * node + (nodes_[2 * node + 1].distance < nodes_[2 * node].distance)];
  }

  // The lowest item wins a tie.
  Neighbour least() const { return nodes_[1]; }

  void set(Index item, double key) {
    for (Index node = leaves_ + item;; node >>= 1) {
      nodes_[node].distance = key, nodes_[node].item = item;
      if (node == 1) return;
      const auto [rival_key, rival] = nodes_[node ^ 1];
      const bool loses = (rival_key < key) | ((rival_key <= key) & node);
      item += (rival - item) & -Index{loses};
      key = min(rival_key, key);
    }
  }

 private:
  static Index power_of_two(Index least) {
    Index power = 1;
    while (power < least) power *= 2;
    return power;
  }

  const Index leaves_;
  Buffer<Neighbour> nodes_;
};

}  // namespace fastmva
