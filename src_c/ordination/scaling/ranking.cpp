#include "ordination/scaling/ranking.h"

#include <numeric>
#include <stdexcept>

#include "distance/source.h"

namespace fastmva::scaling {

namespace {

// Doubles that are not negative sort as their bits do. Halves keep an entry to 12 bytes.
using Key = std::uint64_t;
struct Entry {
  std::uint32_t halves[2];
  Pair pair;

  Entry() = default;
  Entry(Key key, Pair pair) : pair(pair) { std::memcpy(halves, &key, sizeof key); }
  Key key() const {
    Key key;
    std::memcpy(&key, halves, sizeof key);
    return key;
  }
};

constexpr Index kMostBuckets = 4096;
constexpr Index kInsertionSize = 24;
constexpr Index kEntriesPerCheckpoint = 1 << 20;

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

void insertion_sort(Entry* entries, Index count) {
  for (Index k = 1; k < count; ++k) {
    const Entry entry = entries[k];
    Index place = k;
    for (; place > 0 && entries[place - 1].key() > entry.key(); --place)
      entries[place] = entries[place - 1];
    entries[place] = entry;
  }
}

// A stable radix sort from the leading digit, which fits its digits to the keys' range.
void sort_entries(Entry* entries, Index count, Buffer<Entry>& spare, Team& team, int worker) {
  const auto by_key = [](const Entry& a, const Entry& b) { return a.key() < b.key(); };
  if (count <= kInsertionSize) return insertion_sort(entries, count);
  if (std::is_sorted(entries, entries + count, by_key)) return;
  Buckets buckets;
  for (Index k = 0; k < count; ++k) buckets.include(entries[k].key());
  std::vector<Index> ends(buckets.divide(min(2 * count, kMostBuckets)));
  for (Index k = 0; k < count; ++k) ++ends[buckets.of(entries[k].key())];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), Index{0});
  Entry* const moved = spare.reserve(count);
  for (Index k = 0; k < count; ++k) {
    moved[ends[buckets.of(entries[k].key())]++] = entries[k];
    if (k % kEntriesPerCheckpoint == kMostBuckets) team.checkpoint();
  }
  std::copy_n(moved, count, entries);
  // One insertion sort finishes all the small buckets between two large ones.
  Index first = 0, unsorted = 0;
  for (const Index end : ends) {
    if (end - first > kInsertionSize) {
      insertion_sort(entries + unsorted, first - unsorted);
      sort_entries(entries + first, end - first, spare, team, worker);
      unsorted = end;
    }
    first = end;
  }
  insertion_sort(entries + unsorted, count - unsorted);
}

// The first digit is taken straight from the matrix, by bands of rows.
Buffer<Entry> sorted_entries(const ScalingProblem& problem, Team& team) {
  const Index items = problem.items, pairs = pairs_among(items);
  const Index band_rows = max<Index>(128, items / 64), bands = divide_up(items, band_rows);
  const auto for_each_entry = [&](auto make_visitor) {
    team.run_ranges(items, band_rows, 4.0 * pairs, [&](Index first, Index last, int) {
      const auto visit = make_visitor(first / band_rows);
      for (Index i = first; i < last; ++i) {
        const double* row = problem.dissimilarities + condensed_row(items, i);
        for (Index j = i + 1; j < items; ++j)
          if (row[j] >= 0)
            visit(bit_cast<Key>(std::abs(row[j])), Pair{std::uint16_t(i), std::uint16_t(j)});
        if (items - i > 256) team.checkpoint();
      }
    });
  };

  struct alignas(64) Band {
    Buckets range;
    std::vector<Index> places;
  };
  std::vector<Band> all(bands);
  for_each_entry([&](Index band) {
    return [&range = all[band].range](Key key, Pair) { range.include(key); };
  });
  Buckets buckets;
  for (const Band& band : all) buckets.include(band.range);
  const Index count = buckets.divide(std::clamp<Index>(pairs / 8, 2, kMostBuckets));
  for (Band& band : all) band.places.resize(count);
  for_each_entry([&](Index band) {
    return [buckets, sizes = all[band].places.data()](Key key, Pair) { ++sizes[buckets.of(key)]; };
  });
  std::vector<Index> starts{0};
  for (Index bucket = 0, place = 0; bucket < count; ++bucket) {
    for (Band& band : all) place += std::exchange(band.places[bucket], place);
    starts.push_back(place);
  }
  Buffer<Entry> entries(starts.back());
  for_each_entry([&](Index band) {
    return [buckets, places = all[band].places.data(), out = entries.data()](Key key, Pair pair) {
      out[places[buckets.of(key)]++] = {key, pair};
    };
  });

  PerWorker<Buffer<Entry>> spares(team);
  team.run(count, 30.0 * pairs, [&](Index bucket, int worker) {
    const Index first = starts[bucket], size = starts[bucket + 1] - first;
    sort_entries(entries.data() + first, size, spares[worker], team, worker);
  });
  return entries;
}

void cut_into_runs(const Buffer<Entry>& entries, Ranking& ranking, Team& team) {
  std::vector<Ranking::Run>& runs = ranking.runs;
  const Index count = entries.size();
  for (Index first = 0, last; first < count; first = last) {
    for (last = first + 1; last < count && entries[last].key() == entries[first].key();) ++last;
    const Index size = last - first;
    if (size > Ranking::kLongestShortTie) {
      const Index first_run = runs.size();
      for (Index from = first; from < last; from += Ranking::kLongestRun)
        runs.push_back({from, min(Ranking::kLongestRun, last - from), ranking.parts, true, {}});
      ranking.long_ties.push_back({ranking.parts++, first_run, Index(runs.size())});
      team.checkpoint();
      continue;
    }
    if (runs.empty() || runs.back().in_long_tie || runs.back().size + size > Ranking::kLongestRun) {
      runs.push_back({first, 0, ranking.parts++, false, {}});
      team.checkpoint();
    }
    Ranking::Run& run = runs.back();
    if (size > 1) run.ties.push_back({std::uint16_t(run.size), std::uint16_t(run.size + size)});
    run.size += size;
  }
}

}  // namespace

Ranking::Ranking(const ScalingProblem& problem, Team& team) {
  const Buffer<Entry> entries = sorted_entries(problem, team);
  const Index count = entries.size();
  if (count == 0) throw std::invalid_argument("Every dissimilarity is missing.");
  cut_into_runs(entries, *this, team);
  pairs = Buffer<Pair>(count);
  if (problem.weights) weights = Buffer<double>(count);
  team.run_ranges(count, 1 << 16, 3.0 * count, [&](Index first, Index last, int) {
    for (Index k = first; k < last; ++k) {
      const auto [i, j] = pairs[k] = entries[k].pair;
      if (problem.weights) weights[k] = problem.weights[condensed_row(problem.items, i) + j];
    }
  });
}

}  // namespace fastmva::scaling
