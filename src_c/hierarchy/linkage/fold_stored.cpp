// An entry of groups g < h has parts in the rows of both. The strip that holds g stores the first
// part, and the strip that holds h adds the second.
#include "hierarchy/linkage/fold.h"
#include "hierarchy/linkage/strip.h"

namespace fastmva {

namespace {

constexpr Index kStrip = 8;

template <class Fold>
class Folder {
 public:
  Folder(const Groups& groups, double* condensed) : groups_(groups), condensed_(condensed) {}

  // Groups [g, g + kLanes), from row `r` of the strip, with all the later groups.
  void store_rows(const Strip& strip, Index r, Index g) const {
    const Index count = groups_.count();
    for (Index h = g; h < count; h += kLanes) {
      Vec square[kLanes];
      strip.load_square(r, h, square);
      FASTMVA_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        const Vec entries = Fold::finish(square[lane], splat(groups_.sizes[g + lane]),
                                         splat(groups_.spreads[g + lane]), load(&groups_.sizes[h]),
                                         load(&groups_.spreads[h]));
        if (h > g) {
          store_first(row(g + lane) + h, count - h, entries);
        } else {
          for (Index k = lane + 1; k < min<Index>(kLanes, count - h); ++k)
            row(g + lane)[h + k] = entries[k];
        }
      }
    }
  }

  // The same groups with the earlier ones that have a member after theirs.
  void add_columns(const Strip& strip, Index r, Index g, Items with_several) const {
    const Index count = min<Index>(kLanes, groups_.count() - g), first_unit = groups_.of(g)[0];
    for (const Index h : with_several) {
      if (h >= g + count) break;
      if (groups_.of(h).back() < first_unit) continue;
      const Vec parts = Fold::finish(load(strip.totals(r, h)), load(&groups_.sizes[g]), Vec{},
                                     splat(groups_.sizes[h]), Vec{});
      double* entries = row(h) + g;
      if (h < g) {
        store_first(entries, count, Fold::combine(load_first(entries, count), parts));
      } else {
        for (Index k = h - g + 1; k < count; ++k)
          entries[k] = Fold::combine(entries[k], double{parts[k]});
      }
    }
  }

 private:
  double* row(Index g) const { return condensed_ + condensed_row(groups_.count(), g); }

  const Groups& groups_;
  double* condensed_;
};

template <class Fold>
void fold_by(const Source& source, const Groups& groups, double* condensed, Team& team) {
  const Index count = groups.count();
  const std::vector<Index> all = index_range(0, count);
  std::vector<Index> with_several;
  for (const Index group : all)
    if (groups.of(group).size() > 1) with_several.push_back(group);

  const Folder<Fold> folder(groups, condensed);
  PerWorker<Strip> strips(team);
  std::atomic<Index> read{0}, stored{0};  // all the groups before these
  team.run_ranges(
      count, kStrip, source.cycles_per_sweep(), [&](Index first, Index last, int worker) {
        const auto pass_in_turn = [&](std::atomic<Index>& mark) {
          team.wait_until([&] { return mark == first; });
          mark = last;
        };
        Strip& strip = strips[worker];
        strip.reset(kStrip, 0, count + 1);
        strip.add<Fold>(source, groups, Items(all).slice(first, last), groups.of(first)[0] + 1,
                        source.size(), Precision::kExact, team);
        // A group's row ends no later than that of its first member, so it overwrites
        // only rows of this strip and of earlier ones.
        pass_in_turn(read);
        for (Index g = first; g < last; g += kLanes) folder.store_rows(strip, g - first, g);
        pass_in_turn(stored);
        for (Index g = first; g < last; g += kLanes)
          folder.add_columns(strip, g - first, g, with_several);
      });
}

}  // namespace

void fold_stored(const Source& source, const Groups& groups, Method method, double* condensed,
                 Team& team) {
  with_fold(method, [&](auto fold) { fold_by<decltype(fold)>(source, groups, condensed, team); });
}

}  // namespace fastmva
