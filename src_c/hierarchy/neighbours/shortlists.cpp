#include "hierarchy/neighbours/shortlists.h"

#include "distance/entry_check.h"

namespace fastmva {

namespace {

constexpr Index kBlock = Tile::kMaxRows;

// What one worker has seen.
class Collector {
 public:
  bool has_started() const { return found_.count() > 0; }

  void start(Index count, double radius, bool is_exact) {
    found_ = Shortlists(count);
    for (Index i = 0; i < count; ++i) found_.lists[i].clear(found_.radii[i] = radius);
    members_ = is_exact ? 1 : Rival::kBound;
  }

  // Few entries get on a list, so vectors only look for them.
  void scan(Index i, Index j, Index end, const double* row) {
    constexpr int kStep = 4 * kLanes;
    const double* radii = found_.radii.data();
    EntryCheck check = check_;
    for (; j + kStep <= end; j += kStep) {
      const Vec own = splat(radii[i]);
      std::uint64_t hits = 0;
      FASTMVA_UNROLL
      for (int k = 0; k < kStep; k += kLanes) {
        const Vec entries = load(row + j + k);
        check.add(entries);
        hits |= std::uint64_t{lanes_below(entries, max(own, load(radii + j + k)))} << k;
      }
      for_each_bit(hits, [&](int k) { offer_both(i, j + k, row[j + k]); });
    }
    check.add(row + j, end - j);
    for (; j < end; ++j) offer_both(i, j, row[j]);
    check_ = check;
  }

  Shortlists& found() { return found_; }
  double largest() const { return check_.verdict(); }

 private:
  FASTMVA_INLINE void offer_both(Index i, Index j, double distance) {
    offer(i, j, distance);
    offer(j, i, distance);
  }

  FASTMVA_INLINE void offer(Index owner, Index unit, double distance) {
    if (!(distance < found_.radii[owner])) return;
    Shortlist& list = found_.lists[owner];
    list.insert(distance, {static_cast<std::int32_t>(unit), members_});
    found_.radii[owner] = list.last();
  }

  Shortlists found_;
  EntryCheck check_;
  std::int32_t members_ = 0;
};

// The list that one worker would have made: of equals, the one from the block that started first.
Shortlist combine(Index owner, const Shortlist& a, const Shortlist& b) {
  const auto rank = [&](const Shortlist& list, int k) {
    return std::pair(list.distances[k], -(min<Index>(owner, list.rivals[k].unit) / kBlock));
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
// it in the table. Sorted input then fills its lists at once, instead of churning them.
Shortlists sweep(Source& source, double radius, Team& team) {
  const Index count = source.size(), blocks = divide_up(count, kBlock);
  const bool is_exact = !source.prepare_screen(team);
  const std::vector<Index> units = index_range(0, count);
  PerWorker<Collector> collectors(team);
  PerWorker<Tile> tiles(team);
  team.run(blocks, source.cycles_per_sweep(), [&](Index block, int worker) {
    Collector& collector = collectors[worker];
    if (!collector.has_started()) collector.start(count, radius, is_exact);
    const auto scan = [&](Items rows, Index left, Index right) {
      for (Index r = 0; r < rows.size(); ++r)
        collector.scan(rows[r], max(left, rows[r] + 1), right, tiles[worker].row(r));
      team.checkpoint();
    };
    const Index first = (blocks - 1 - block) * kBlock;
    const Items rows = Items(units).slice(first, min(count, first + kBlock));
    for_each_tile(source, rows, tiles[worker], scan, Precision::kScreen);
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
        all.lists[i] = combine(i, all.lists[i], parts[part]->lists[i]);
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
