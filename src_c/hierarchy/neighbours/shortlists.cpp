#include "hierarchy/neighbours/shortlists.h"

#include "distance/sieve.h"

namespace fastmva {

namespace {

constexpr Index kBlock = Tile::kMaxRows, kNarrowest = 256;

// Any radius is sound, and one that starts near its end spares a list most of its insertions. The
// third nearest in a sample of 1 in 24 has some 70 units within it, and seldom fewer than 16.
std::vector<double> guess_radii(const Source& source, double limit, Team& team) {
  constexpr Index kStride = 24, kRank = 3;
  const std::vector<Index> sample = spread_sample(source.size(), kStride);
  std::vector<double> radii(source.size());
  PerWorker<Tile> tiles(team);
  const Index width = min<Index>(source.width(), 1024);
  team.run_ranges(source.size(), width, source.cycles_per_sweep() / kStride,
                  [&](Index left, Index right, int worker) {
                    std::vector<double> least(kRank * (width + kLanes), kInfinity);
                    const auto of_rank = [&](Index rank, Index j) {
                      return &least[rank * (width + kLanes) + j - left];
                    };
                    const Index above =
                        std::lower_bound(sample.begin(), sample.end(), right - 1) - sample.begin();
                    for (Index first = 0; first < above; first += kBlock) {
                      const Items rows = Items(sample).slice(first, min(above, first + kBlock));
                      source.screen(rows, left, right, tiles[worker]);
                      for (Index r = 0; r < rows.size(); ++r)
                        for (Index j = max(left, rows[r] + 1); j < right; j += kLanes) {
                          prefetch_far(tiles[worker].row(min(r + 1, rows.size() - 1)) + j);
                          Vec entries = load_first(tiles[worker].row(r) + j, right - j, kInfinity);
                          for (Index rank = 0; rank < kRank; ++rank) {
                            const Vec kept = load(of_rank(rank, j));
                            store(of_rank(rank, j), min(entries, kept));
                            entries = max(entries, kept);
                          }
                        }
                      team.checkpoint();
                    }
                    for (Index j = left; j < right; ++j)
                      radii[j] = min(*of_rank(kRank - 1, j) * (1 + 0x1p-40) + 0x1p-1000, limit);
                  });
  return radii;
}

// What one worker has seen.
class Collector {
 public:
  bool has_started() const { return found_.count() > 0; }

  void start(const std::vector<double>& radii, bool is_exact) {
    found_ = Shortlists(radii.size());
    for (Index i = 0; i < found_.count(); ++i) found_.lists[i].clear(found_.radii[i] = radii[i]);
    sieve_.radii = found_.radii.data();
    members_ = is_exact ? 1 : Rival::kBound;
  }

  void add(const Source& source, Items rows, Index left, Index right) {
    sieve_.next_hit = hits_.reserve(kBlock * source.width());
    source.sift(rows, left, right, sieve_, tile_);
    const Span<Sieve::Hit> hits(hits_.data(), sieve_.next_hit - hits_.data());
    // Which side a hit is for cannot be predicted, so the offers are listed without branches.
    Sieve::Hit* const offers = offers_.reserve(round_up(2 * hits.size() + 1, 1 << 12));
    Sieve::Hit* end = offers;
    for (const auto [i, j, entry] : hits) {
      *end = {i, j, entry}, end += entry < found_.radii[i];
      *end = {j, i, entry}, end += entry < found_.radii[j];
    }
    for (const Sieve::Hit* offer = offers; offer < end; ++offer) {
      found_.lists[offer[min<Index>(8, end - offer - 1)].i].prefetch();
      if (!(offer->entry < found_.radii[offer->i])) continue;
      Shortlist& list = found_.lists[offer->i];
      list.insert(offer->entry, {offer->j, members_});
      found_.radii[offer->i] = list.last();
    }
  }

  Shortlists& found() { return found_; }
  double largest() const { return sieve_.check.verdict(); }

 private:
  Shortlists found_;
  Sieve sieve_;
  Buffer<Sieve::Hit> hits_, offers_;
  Tile tile_;
  std::int32_t members_ = 0;
};

// The list that one worker would have made: of equals, the one from the block that started first.
Shortlist combine(Index owner, const Shortlist& a, const Shortlist& b, Index direction) {
  const auto rank = [&](const Shortlist& list, int k) {
    return std::pair(list.distances[k],
                     direction * (min<Index>(owner, list.rivals[k].unit) / kBlock));
  };
  Shortlist both;
  for (int k = 0, in_a = 0, in_b = 0; k < Shortlist::kLength; ++k) {
    const bool takes_b = rank(b, in_b) < rank(a, in_a);
    both.distances[k] = takes_b ? b.distances[in_b] : a.distances[in_a];
    both.rivals[k] = takes_b ? b.rivals[in_b++] : a.rivals[in_a++];
  }
  return both;
}

}  // namespace

// Blocks of rows go from last to first, so a unit meets the others in order of their distance from
// it in the table. Sorted input then fills its lists at once, instead of churning them. A disk
// is slower than that churn, and is read from first to last.
Shortlists sweep(Source& source, double radius, Team& team) {
  const Index count = source.size(), blocks = divide_up(count, kBlock);
  const bool is_exact = !source.prepare_screen(team);
  const std::vector<Index> units = index_range(0, count);
  const bool in_order = source.is_on_disk();
  const auto radii = in_order ? std::vector(count, radius) : guess_radii(source, radius, team);
  PerWorker<Collector> collectors(team);
  team.run(blocks, source.cycles_per_sweep(), [&](Index block, int worker) {
    Collector& collector = collectors[worker];
    if (!collector.has_started()) collector.start(radii, is_exact);
    const Index first = (in_order ? block : blocks - 1 - block) * kBlock;
    for_each_band(source, Items(units).slice(first, min(count, first + kBlock)), [&](Items rows) {
      for_each_tile_range(source, rows, [&](Items some, Index left, Index right) {
        // Radii shrink only between tiles, and fastest at first, so tiles start narrow and double.
        for (Index end; left < right; left = end) {
          end = min(right, left + round_up(max(kNarrowest, left - rows[0]), Tile::kAlignment));
          collector.add(source, some, left, end);
        }
        team.checkpoint();
      });
    });
    collector.largest();
  });

  std::vector<Shortlists*> parts;
  double largest = 0;
  for (int worker = 0; worker < collectors.size(); ++worker) {
    if (collectors[worker].has_started()) parts.push_back(&collectors[worker].found());
    largest = max(largest, collectors[worker].largest());
  }
  Shortlists& all = *parts[0];
  all.largest = largest;
  team.run_ranges(count, 256, 200.0 * count * (parts.size() - 1), [&](Index i, Index last, int) {
    for (; i < last; ++i) {
      for (std::size_t part = 1; part < parts.size(); ++part)
        all.lists[i] = combine(i, all.lists[i], parts[part]->lists[i], in_order ? 1 : -1);
      all.radii[i] = all.lists[i].last();
    }
  });
  return std::move(all);
}

void make_exact(Shortlists& shortlists, const Source& source, Team& team) {
  PerWorker<Tile> tiles(team);
  const double cycles = shortlists.count() * Shortlist::kLength * (20 + 8 * source.cycles());
  team.run_ranges(shortlists.count(), 64, cycles, [&](Index i, Index last, int worker) {
    for (; i < last; ++i) {
      Shortlist& list = shortlists.lists[i];
      if (list.rivals[0].members != Rival::kBound) continue;
      Index owners[Shortlist::kLength], units[Shortlist::kLength], count = 0;
      for (const Rival& rival : list.rivals)
        if (rival.unit != kNone) owners[count] = i, units[count++] = rival.unit;
      double distances[Shortlist::kLength];
      source.read_pairs({owners, count}, {units, count}, distances, tiles[worker]);
      list.clear(kInfinity);
      for (Index k = 0; k < count; ++k)
        if (distances[k] <= shortlists.radii[i])
          list.insert(distances[k], {static_cast<std::int32_t>(units[k]), 1});
    }
  });
}

}  // namespace fastmva
