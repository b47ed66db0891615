// A cluster is split by moving items, one at a time, to a splinter group. Each move reads one row.
//
// Both parts inherit their members' sums of dissimilarities, and bounds on their largest ones. So
// a cluster that sheds one item at a time, as noise does, costs a few rows a split, not a matrix.
#include "hierarchy/trees/diana.h"

#include "distance/entry_check.h"
#include "hierarchy/argmin.h"
#include "hierarchy/merges.h"
#include "hierarchy/trees/tree.h"

namespace fastmva::trees {

namespace {

// A sum that subtraction has cut to this share of what it was is losing digits, and is made anew.
constexpr double kWorn = 1.0 / 64;
constexpr Index kPieceOfRow = 1024;
constexpr double kGone = -kInfinity;  // the sum of an item that has joined the splinter group

// The first place in `range` of the largest of the values, which value_at(k) gives from k on.
template <class ValueAt>
FASTMVA_INLINE Index place_of_largest(Range range, ValueAt value_at) {
  const Vec lanes = lane_numbers<Vec>();
  const auto negated_at = [&](Index k) {
    return select(lanes < splat<double>(range.to - k), Vec{} - value_at(k), splat(kInfinity));
  };
  return argmin(range.from, range.to, negated_at).item;
}

// Every cluster is a range of places, in which its items ascend.
class Divider {
 public:
  Divider(const Source& source, Team& team)
      : source_(source),
        team_(team),
        items_(index_range(0, source.size())),
        sum_(source.size() + kScanStep),
        fresh_sum_(sum_),
        reach_(sum_),
        splinter_sum_(sum_),
        splinter_reach_(sum_),
        row_(sum_),
        tiles_(team),
        rows_(team) {}

  Index item(Index place) const { return items_[place]; }

  struct Split {
    double diameter;
    Index middle;  // the splinter group comes before this place, and the rest from it on
  };

  Split split(Range cluster) {
    renew_worn_sums(cluster);
    const double height = diameter(cluster);
    grow_splinter(cluster);
    return {height, separate(cluster)};
  }

 private:
  // Only an item whose bound exceeds what has been found need be read.
  double diameter(Range cluster) {
    for (double found = 0;;) {
      const Index place = place_of_largest(cluster, [&](Index k) { return load(&reach_[k]); });
      if (reach_[place] <= found) return found;
      read_shared(place, cluster);
      renew(place, cluster, row_.data());
      found = max(found, reach_[place]);
    }
  }

  void grow_splinter(Range cluster) {
    std::fill(&splinter_sum_[cluster.from], &splinter_sum_[cluster.to], 0);
    std::fill(&splinter_reach_[cluster.from], &splinter_reach_[cluster.to], 0);
    Index next = place_of_largest(cluster, [&](Index k) { return load(&sum_[k]); });
    for (Index moved = 1;; ++moved) {
      move_to_splinter(next, cluster);
      const double splinter = moved, mates = cluster.size() - moved - 1;
      if (mates == 0) break;
      // The mean to the rest less the mean to the splinter group, in a form exact for integers.
      const auto gain_at = [&](Index k) {
        return load(&sum_[k]) * splinter - load(&splinter_sum_[k]) * mates;
      };
      next = place_of_largest(cluster, gain_at);
      if (!(gain_at(next)[0] > 0)) break;
    }
  }

  // Writes row[part]: the dissimilarities of the item at `place` to the items there.
  void read(Index place, Range part, double* row, int worker) {
    const Items others = Items(items_).slice(part.from, part.to);
    source_.read_row(items_[place], others, row + part.from, tiles_[worker]);
    if (part.holds(place)) row[place] = 0;
  }

  double cycles(Range cluster) const { return 4 * source_.cycles() * cluster.size(); }

  void read_shared(Index place, Range cluster) {
    team_.run_ranges(cluster.size(), kPieceOfRow, cycles(cluster),
                     [&](Index a, Index b, int worker) {
                       read(place, {cluster.from + a, cluster.from + b}, row_.data(), worker);
                     });
  }

  void renew(Index place, Range cluster, const double* row) {
    EntryCheck check;
    Vec sum{};
    for (Index k = cluster.from; k < cluster.to; k += kLanes) {
      const Vec entries = load_first(row + k, cluster.to - k);
      check.add(entries);
      sum += entries;
    }
    reach_[place] = check.verdict();
    sum_[place] = fresh_sum_[place] = sum_of(sum);
    if (!(sum_[place] * cluster.size() < kInfinity)) throw InvalidEntry();
  }

  void renew_worn_sums(Range cluster) {
    const bool is_first = cluster.size() == source_.size();
    std::vector<Index> worn;
    for (Index k = cluster.from; k < cluster.to; ++k)
      if (is_first || sum_[k] < kWorn * fresh_sum_[k]) worn.push_back(k);
    team_.run_ranges(worn.size(), 8, worn.size() * cycles(cluster),
                     [&](Index a, Index b, int worker) {
                       double* row = rows_[worker].reserve(source_.size());
                       for (const Index place : Items(worn).slice(a, b)) {
                         read(place, cluster, row, worker);
                         renew(place, cluster, row);
                       }
                     });
  }

  void move_to_splinter(Index place, Range cluster) {
    read_shared(place, cluster);
    sum_[place] = kGone;
    const double* row = row_.data();
    double *sum = sum_.data(), *splinter = splinter_sum_.data(), *reach = splinter_reach_.data();
    for (Index k = cluster.from; k < cluster.to; k += kLanes) {
      const Vec entries = load_first(row + k, cluster.to - k);  // zeros leave the next cluster be
      store(sum + k, load(sum + k) - entries);
      store(splinter + k, load(splinter + k) + entries);
      store(reach + k, max(load(reach + k), entries));
    }
  }

  Index separate(Range cluster) {
    splinter_.clear();
    Index rest = cluster.to;
    for (Index k = cluster.to - 1; k >= cluster.from; --k) {
      if (sum_[k] == kGone) {
        splinter_.push_back({items_[k], splinter_sum_[k], splinter_sum_[k], splinter_reach_[k]});
      } else {
        put(--rest, {items_[k], sum_[k], fresh_sum_[k], reach_[k]});
      }
    }
    Index place = rest;
    for (const Member& member : splinter_) put(--place, member);
    return rest;
  }

  struct Member {
    Index item;
    double sum, fresh_sum, reach;
  };

  void put(Index k, Member member) {
    items_[k] = member.item, sum_[k] = member.sum;
    fresh_sum_[k] = member.fresh_sum, reach_[k] = member.reach;
  }

  const Source& source_;
  Team& team_;
  std::vector<Index> items_;
  // By place, and padded for whole vectors. Of an item's dissimilarities within its cluster: their
  // sum, that sum when it was last made by addition alone, and a bound on the largest.
  std::vector<double> sum_, fresh_sum_, reach_;
  std::vector<double> splinter_sum_, splinter_reach_, row_;
  std::vector<Member> splinter_;
  PerWorker<Tile> tiles_;
  PerWorker<Buffer<double>> rows_;
};

}  // namespace

void diana(const Host& host, const SourceSpec& spec, double* linkage) {
  Team team(host, 8 * cycles_per_sweep(spec));
  const auto source = make_source(spec, team);
  const Index size = source->size();
  Divider divider(*source, team);
  Merges splits;
  std::vector<Range> waiting{{0, size}};
  double pairs_parted = 0;
  while (!waiting.empty()) {
    const Range cluster = waiting.back();
    waiting.pop_back();
    if (cluster.size() < 2) continue;
    team.set_progress(pairs_parted / pairs_among(size));
    team.checkpoint();
    const auto [diameter, middle] = divider.split(cluster);
    splits.push_back({divider.item(cluster.from), divider.item(middle), diameter});
    waiting.insert(waiting.end(), {{middle, cluster.to}, {cluster.from, middle}});
    pairs_parted += double(middle - cluster.from) * (cluster.to - middle);
  }
  // Backwards, a split is a merge; among equal heights, the parts must come before the whole.
  std::reverse(splits.begin(), splits.end());
  sort_by_height(splits, team);
  write_linkage(splits, size, linkage, team);
}

}  // namespace fastmva::trees
