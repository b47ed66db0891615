// Isotonic regression by pooling adjacent violators (Ayer et al. 1955; Kruskal 1964b).
#pragma once

#include "base/buffer.h"
#include "base/simd.h"

namespace fastmva::scaling {

// Neighbouring values that share one fitted level. It starts where the block before it ends.
struct Block {
  double level, weight;
  Index end;
};

// For neighbours that are out of order. Rounding cannot take the level outside theirs.
inline Block pooled(const Block& left, const Block& right) {
  const double weight = left.weight + right.weight;
  const double level = (left.level * left.weight + right.level * right.weight) / weight;
  return {min(left.level, max(right.level, level)), weight, right.end};
}

// The regression of the values so far, in arrays that have room for one block for each value.
class BlockStack {
 public:
  BlockStack(double* levels, double* weights, Index* ends)
      : levels_(levels), weights_(weights), ends_(ends) {}

  // Takes in `sign` times the next values. `weights` may be null. A value of weight 0 joins a
  // neighbouring block.
  void append(const double* values, const double* weights, Index count, double sign = 1);

  Index size() const { return size_; }
  Block operator[](Index k) const { return {levels_[k], weights_[k], ends_[k]}; }

 private:
  template <bool kWeighted>
  void append_chunk(const double* values, const double* weights, Index count, double sign);
  void push(Block block);

  double *levels_, *weights_;
  Index* ends_;
  Index size_ = 0, seen_ = 0;
};

// The regression of one part of a sequence, and what is left of it in that of the whole.
class Part {
 public:
  std::vector<Block> blocks;  // of the part alone; never empty

  // Pools across the parts' borders. It leaves `blocks` as they are, so that it can be repeated.
  static void join(std::vector<Part>& parts);

  // Calls visit(block) for each block of the whole that ends in this part.
  template <class Visit>
  void for_each_joined(Visit visit) const {
    if (!has_head_) return;
    visit(head_);
    for (Index k = first_; k < last_; ++k) visit(blocks[k]);
  }

  // The fitted levels of the part's first and last values.
  double lowest() const { return has_head_ ? head_.level : next_level_; }
  double highest() const {
    return has_head_ && top().end == blocks.back().end ? top().level : next_level_;
  }

 private:
  const Block& top() const { return first_ < last_ ? blocks[last_ - 1] : head_; }

  Block head_{};  // comes before blocks [first_, last_), and may reach back into earlier parts
  bool has_head_ = false;
  Index first_ = 0, last_ = 0;
  double next_level_ = 0;
};

Index isotonic_regression(const Host& host, const double* y, const double* weights, Index count,
                          bool increasing, double* fitted, double* block_weights,
                          Index* block_starts);

}  // namespace fastmva::scaling
