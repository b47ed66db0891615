// A stable radix sort from the leading digit, which fits its digits to the range of the keys.
// An entry has a `key()`: the bits of a double that is not negative, which sort as it does.
#pragma once

#include <numeric>

#include "base/simd.h"
#include "base/team.h"

namespace fastmva::radix {

using Key = std::uint64_t;

constexpr Index kMostBuckets = 4096;
constexpr Index kInsertionSize = 24;

// The range of some keys, and its division into buckets.
class Buckets {
 public:
  // Zero lies far below all other keys, so it shares the first bucket rather than stretch them.
  void include(Key key) { low_ = min(low_, key - 1), high_ = max(high_, key); }
  void include(const Buckets& other) {
    low_ = min(low_, other.low_), high_ = max(high_, other.high_);
  }

  // Returns how many there are.
  Index divide(Index most) {
    low_ = min(low_, high_);
    while ((high_ - low_) >> shift_ >= Key(most)) ++shift_;
    return of(high_) + 1;
  }
  Index of(Key key) const { return (max(key, low_) - low_) >> shift_; }

 private:
  Key low_ = ~Key{0}, high_ = 0;  // `low_` is just below the least positive key
  int shift_ = 0;
};

template <class Entry>
void insertion_sort(Entry* entries, Index count) {
  for (Index k = 1; k < count; ++k) {
    const Entry entry = entries[k];
    Index place = k;
    for (; place > 0 && entries[place - 1].key() > entry.key(); --place)
      entries[place] = entries[place - 1];
    entries[place] = entry;
  }
}

// Moves the entries into buckets by one digit, and returns where each ends.
template <class Entry>
std::vector<Index> deal(const Entry* entries, Index count, Entry* dealt, Team& team) {
  Buckets buckets;
  for (Index k = 0; k < count; ++k) buckets.include(entries[k].key());
  std::vector<Index> ends(buckets.divide(min(2 * count, kMostBuckets)));
  for (Index k = 0; k < count; ++k) ++ends[buckets.of(entries[k].key())];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), Index{0});
  for (Index k = 0; k < count; ++k) {
    dealt[ends[buckets.of(entries[k].key())]++] = entries[k];
    team.checkpoint(k);
  }
  return ends;
}

// On the calling thread, which may be any of the team's.
template <class Entry>
void sort(Entry* entries, Index count, Buffer<Entry>& spare, Team& team) {
  const auto by_key = [](const Entry& a, const Entry& b) { return a.key() < b.key(); };
  if (count <= kInsertionSize) return insertion_sort(entries, count);
  if (std::is_sorted(entries, entries + count, by_key)) return;
  const std::vector<Index> ends = deal(entries, count, spare.reserve(count), team);
  std::copy_n(spare.data(), count, entries);
  // One insertion sort finishes all the small buckets between two large ones.
  Index first = 0, unsorted = 0;
  for (const Index end : ends) {
    if (end - first > kInsertionSize) {
      insertion_sort(entries + unsorted, first - unsorted);
      sort(entries + first, end - first, spare, team);
      unsorted = end;
    }
    first = end;
  }
  insertion_sort(entries + unsorted, count - unsorted);
}

}  // namespace fastmva::radix
