#include "ordination/scaling/pava.h"

#include "base/team.h"

namespace fastmva::scaling {

namespace {

constexpr Index kChunk = 512;
constexpr int kWindows = 6;  // of 1, 2, 4, ... values
constexpr Index kWidest = 1 << (kWindows - 1);

// On noise, pooling value by value is a chain of mispredicted branches. But a block can start only
// where every mean that ends there is below every mean that starts there. Testing a few windows,
// without branches, leaves about one place in twenty. Returns how many `ends` it wrote.
template <bool kWeighted>
Index find_possible_ends(const double* values, const double* weights, Index count, double sign,
                         int* ends) {
  // A window that leaves the chunk or holds a weight of 0 has a mean of NaN, and has no say.
  alignas(64) double padded[kWindows][kWidest + kChunk + kWidest], totals[kChunk + kWidest];
  const auto means = [&](int window) { return padded[window] + kWidest; };
  const Index whole = round_up(count, kLanes);
  for (int window = 0; window < kWindows; ++window) {
    std::fill_n(padded[window], kWidest, kNaN);
    std::fill_n(means(window) + whole, kWidest, kNaN);
  }
  if (kWeighted) std::fill_n(totals + whole, kWidest, 0.0);
  for (Index k = 0; k < count; k += kLanes) {
    const Vec weight = kWeighted ? load_first(weights + k, count - k) : splat(1.0);
    const Vec value = sign * load_first(values + k, count - k, kNaN);
    store(means(0) + k, select(weight > 0.0, value, splat(kNaN)));
    if (kWeighted) store(totals + k, weight);
  }
  for (int window = 1; window < kWindows; ++window) {
    const Index half = Index{1} << (window - 1);
    for (Index k = 0; k < count; k += kLanes) {
      const Vec left = load(means(window - 1) + k), right = load(means(window - 1) + k + half);
      if constexpr (kWeighted) {
        const Vec a = load(totals + k), b = load(totals + k + half);
        store(means(window) + k, (a * left + b * right) / (a + b));
        store(totals + k, a + b);
      } else {
        store(means(window) + k, 0.5 * (left + right));
      }
    }
  }

  Index found = 0;
  for (Index word = 0; word < count; word += 64) {
    std::uint64_t possible = 0;
    for (Index k = word; k < min(count, word + 64); k += kLanes) {
      Vec before = splat(-kInfinity), after = splat(kInfinity);
      FASTMVA_UNROLL
      for (int window = 0; window < kWindows; ++window) {
        before = max(load(means(window) + k - (1 << window)), before);
        after = min(load(means(window) + k), after);
      }
      possible |= std::uint64_t{lanes_below(before, after)} << (k - word);
    }
    for_each_bit(possible, [&](int bit) {
      ends[found] = static_cast<int>(word + bit);
      found += word + bit > 0 && word + bit < count;
    });
  }
  ends[found] = static_cast<int>(count);
  return found + 1;
}

Index count_rises(const double* values, Index count, double sign) {
  IntVec rises{};
  for (Index k = 1; k < count; k += kLanes)
    rises -=
        sign * load_first(values + k - 1, count - k) < sign * load_first(values + k, count - k);
  return sum_of(rises);
}

// The level and weight of values [first, last).
template <bool kWeighted>
std::pair<double, double> mean_of(const double* values, const double* weights, Index first,
                                  Index last) {
  Vec sum{}, total{};
  for (Index k = first; k < last; k += kLanes) {
    const Vec weight = kWeighted ? load_first(weights + k, last - k) : splat(1.0);
    sum += weight * load_first(values + k, last - k);
    total += weight;
  }
  const double weight = kWeighted ? sum_of(total) : last - first;
  // A rounded sum would split a constant run into blocks.
  const auto is_first = [&](double value) { return value == values[first]; };
  const bool is_constant =
      is_first(values[last - 1]) && std::all_of(values + first, values + last, is_first);
  return {is_constant ? values[first] : sum_of(sum) / weight, weight};
}

// Whether the weights are not negative, and no sum of them or of the weighted values can overflow.
bool is_tame(const double* values, const double* weights, Index count) {
  Vec size{}, faults{};
  for (Index k = 0; k < count; k += kLanes) {
    const Vec weight = weights ? load_first(weights + k, count - k) : splat(1.0);
    size += (abs(load_first(values + k, count - k)) + 1.0) * (weight + 1.0);
    faults += weight - abs(weight);
  }
  return sum_of(size) < 0x1p980 && sum_of(faults) == 0;
}

}  // namespace

FASTMVA_INLINE void BlockStack::push(Block block) {
  if (block.weight == 0) {
    if (size_) ends_[size_ - 1] = block.end;
    return;
  }
  for (; size_ && levels_[size_ - 1] >= block.level; --size_)
    block = pooled((*this)[size_ - 1], block);
  levels_[size_] = block.level, weights_[size_] = block.weight, ends_[size_] = block.end;
  ++size_;
}

template <bool kWeighted>
void BlockStack::append_chunk(const double* values, const double* weights, Index count,
                              double sign) {
  BlockStack stack = *this;  // a copy stays in registers
  const Index rises = count_rises(values, count, sign);
  if (count < kWidest || rises > count - count / 16) {
    for (Index k = 0; k < count; ++k)
      stack.push({sign * values[k], kWeighted ? weights[k] : 1, stack.seen_ + k + 1});
  } else {
    int ends[kChunk + 1];
    ends[0] = static_cast<int>(count);
    const Index pieces =
        rises ? find_possible_ends<kWeighted>(values, weights, count, sign, ends) : 1;
    for (Index piece = 0, first = 0; piece < pieces; first = ends[piece++]) {
      const auto [level, weight] = mean_of<kWeighted>(values, weights, first, ends[piece]);
      stack.push({sign * level, weight, stack.seen_ + ends[piece]});
    }
  }
  size_ = stack.size_, seen_ += count;
}

void BlockStack::append(const double* values, const double* weights, Index count, double sign) {
  for (Index first = 0; first < count; first += kChunk) {
    const Index size = min(kChunk, count - first);
    weights ? append_chunk<true>(values + first, weights + first, size, sign)
            : append_chunk<false>(values + first, nullptr, size, sign);
  }
}

void Part::join(std::vector<Part>& parts) {
  std::vector<Part*> stack;
  for (Part& part : parts) {
    Block head = part.blocks[0];
    part.first_ = 1, part.last_ = part.blocks.size();
    for (;;) {
      if (!stack.empty() && stack.back()->top().level >= head.level) {
        Part& left = *stack.back();
        head = pooled(left.top(), head);
        left.has_head_ = left.first_ < left.last_--;
        if (!left.has_head_) stack.pop_back();
      } else if (part.first_ < part.last_ && head.level >= part.blocks[part.first_].level) {
        head = pooled(head, part.blocks[part.first_++]);
      } else {
        break;
      }
    }
    part.head_ = head, part.has_head_ = true;
    stack.push_back(&part);
  }
  for (Index k = parts.size() - 1; k > 0; --k) parts[k - 1].next_level_ = parts[k].lowest();
}

Index isotonic_regression(const Host& host, const double* y, const double* weights, Index count,
                          bool increasing, double* fitted, double* block_weights,
                          Index* block_starts) {
  constexpr Index kStep = 16 * kChunk;
  const double sign = increasing ? 1 : -1;
  Team team(host, 0);
  BlockStack stack(fitted, block_weights, block_starts + 1);
  block_starts[0] = 0;
  for (Index first = 0; first < count; first += kStep) {
    const Index size = min(kStep, count - first);
    const double* some_weights = weights ? weights + first : nullptr;
    if (!is_tame(y + first, some_weights, size)) return -1;
    stack.append(y + first, some_weights, size, sign);
    team.checkpoint();
  }
  const auto is_tiny = [](double weight) { return weight < 0x1p-30; };
  if (std::all_of(block_weights, block_weights + stack.size(), is_tiny)) return -1;
  if (increasing && stack.size() == count) return count;
  // From the right, because the levels are kept at the start of `fitted`.
  for (Index block = stack.size() - 1, end = count; block >= 0; --block) {
    const double level = sign * fitted[block] + 0.0;  // never -0
    for (; end - block_starts[block] > kStep; end -= kStep) {
      std::fill_n(fitted + end - kStep, kStep, level);
      team.checkpoint();
    }
    std::fill(fitted + block_starts[block], fitted + end, level);
    end = block_starts[block];
    if (block % kStep == kStep - 1) team.checkpoint();
  }
  return stack.size();
}

}  // namespace fastmva::scaling
