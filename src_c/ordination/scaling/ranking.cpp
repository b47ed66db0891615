#include "ordination/scaling/ranking.h"

#include <numeric>
#include <stdexcept>

#include "base/radix_sort.h"
#include "distance/source.h"

namespace fastmva::scaling {

namespace {

using radix::Buckets, radix::Key, radix::kMostBuckets;

// Halves keep an entry to 12 bytes.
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
    radix::sort(entries.data() + first, size, spares[worker], team);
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
