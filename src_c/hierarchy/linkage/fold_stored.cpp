// An entry of groups g < h has parts in the rows of both. The strip that holds g stores the first
// part, and the strip that holds h adds the second.
#include "hierarchy/linkage/fold.h"
#include "hierarchy/linkage/strip.h"

namespace fastmva {

namespace {

constexpr Index kStrip = 32;

template <class Fold>
class Folder {
 public:
  Folder(const Groups& groups, double* condensed) : groups_(groups), condensed_(condensed) {
    for (Index group = 0; group < groups.count(); ++group)
      last_members_.push_back(groups.of(group).back());
  }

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

  // The strip's groups [first, last) with an earlier group h.
  void add_column(const Strip& strip, Index first, Index last, Index h) const {
    for (Index g = first; g < last; g += kLanes) {
      const Index count = min<Index>(kLanes, last - g);
      const Vec parts = Fold::finish(load(strip.totals(g - first, h)), load(&groups_.sizes[g]),
                                     Vec{}, splat(groups_.sizes[h]), Vec{});
      double* entries = row(h) + g;
      if (h < g) {
        store_first(entries, count, Fold::combine(load_first(entries, count), parts));
      } else {
        for (Index k = h - g + 1; k < count; ++k)
          entries[k] = Fold::combine(entries[k], double{parts[k]});
      }
    }
  }

  // Only the groups with a member after the strip's first have anything to add.
  void add_columns(const Strip& strip, Index first, Index last,
                   std::vector<Index>& reaching) const {
    constexpr Index kAhead = 16;
    const Index first_unit = groups_.of(first)[0];
    reaching.resize(last);
    Index count = 0;
    for (Index h = 0; h < last; ++h) reaching[count] = h, count += last_members_[h] > first_unit;
    for (Index k = 0; k < count; ++k) {
      for (Index g = first; g <= last; g += 8)
        prefetch_far(row(reaching[min(k + kAhead, count - 1)]) + g);
      add_column(strip, first, last, reaching[k]);
    }
  }

 private:
  double* row(Index g) const { return condensed_ + condensed_row(groups_.count(), g); }

  const Groups& groups_;
  double* condensed_;
  std::vector<Index> last_members_;
};

template <class Fold>
void fold_by(const Source& source, const Groups& groups, double* condensed, Team& team) {
  const Index count = groups.count();
  const std::vector<Index> all = index_range(0, count);
  const Folder<Fold> folder(groups, condensed);
  PerWorker<Strip> strips(team);
  PerWorker<std::vector<Index>> scratch(team);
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
        folder.add_columns(strip, first, last, scratch[worker]);
      });
}

}  // namespace

void fold_stored(const Source& source, const Groups& groups, Method method, double* condensed,
                 Team& team) {
  with_fold(method, [&](auto fold) { fold_by<decltype(fold)>(source, groups, condensed, team); });
}

}  // namespace fastmva
