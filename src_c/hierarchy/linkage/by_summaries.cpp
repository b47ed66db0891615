// The levels of levels.h, in which folding is free. Like ParChain (Yu et al. 2021) and RAC
// (Sumengen et al. 2021) they join many reciprocal neighbours for each pass over the clusters.
#include "hierarchy/linkage/by_summaries.h"

#include "distance/sieve.h"
#include "hierarchy/linkage/live_summaries.h"
#include "hierarchy/linkage/one_by_one.h"
#include "hierarchy/linkage/prover.h"
#include "hierarchy/neighbours/tree_shortlists.h"

namespace fastmva {

namespace {

constexpr Index kFewClusters = 500;
// A level costs about a sixteenth of the chain. One that leaves more than this share is the last,
// which keeps the work quadratic when one cluster becomes everyone's nearest.
constexpr double kStalled = 0.96;

class SummarySource final : public Source {
 public:
  SummarySource(const Summaries& summaries, Team& team)
      : Source({summaries.count(), 256, 1 + summaries.columns() / 32.0, true}),
        summaries_(summaries),
        products_(summaries.points(), summaries.points(), team),
        traits_(summaries.traits()) {
    traits_.resize(size() + Tile::kAlignment, 1);
  }

  bool prepare_screen(Team&) override { return true; }

  void screen(Items rows, Index left, Index right, Tile& tile) const override {
    const auto mend = [&](Index r, Index j) {
      tile.own_row(r)[j] = summaries_.distance(rows[r], j);
    };
    const auto weigh = [&](Vec squared, Index r, Index j) {
      return summaries_.weigh(squared, splat(traits_[rows[r]]), load(&traits_[j]));
    };
    products_.read(rows, left, right, tile, weigh, mend);
  }

  void sift(Items rows, Index left, Index right, Sieve& sieve, Tile& tile) const override {
    const auto reach_of = [&](Index i) { return summaries_.reach(sieve.radii[i], traits_[i]); };
    products_.sift(rows, left, right, tile, reach_of, [&](Index i, Index j, double squared) {
      sieve.add(i, j,
                squared < 0 ? summaries_.distance(i, j)
                            : summaries_.weigh(squared, traits_[i], traits_[j]));
    });
  }

  void read(Items rows, Index left, Index right, Tile& tile) const override {
    tile.make_room(rows.size(), left, right);
    for (Index r = 0; r < rows.size(); ++r)
      for (Index j = left; j < right; ++j) tile.own_row(r)[j] = summaries_.distance(rows[r], j);
  }

  void read_pairs(Items a, Items b, double* out, Tile&) const override {
    for (Index k = 0; k < a.size(); ++k) out[k] = summaries_.distance(a[k], b[k]);
  }

  void read_row(Index item, Items others, double* out, Tile&) const override {
    for (Index k = 0; k < others.size(); ++k) out[k] = summaries_.distance(item, others[k]);
  }

 private:
  const Summaries& summaries_;
  InnerProducts<float> products_;
  std::vector<double> traits_;
};

KdTree tree_of_centres(const Summaries& summaries, Team& team) {
  const Index count = summaries.count(), columns = summaries.columns();
  Buffer<double> centres(count * columns);
  for (Index k = 0; k < count; ++k) {
    team.checkpoint(k);
    const Point centre = summaries.points()[k];
    for (Index c = 0; c < columns; ++c)
      centres[k * columns + c] = (centre.row[c] + centre.offset[c]) * summaries.points().factors[c];
  }
  return KdTree({centres.data(), count, columns}, index_range(0, count), Norm::kSquares, team);
}

// Puts the clusters in the tree's order, too.
Shortlists list_by_tree(Summaries& summaries, Units& units, const Job& job) {
  const KdTree tree = tree_of_centres(summaries, job.team);
  summaries.keep(tree.order());
  job.team.checkpoint();
  units.keep(tree.order());
  const std::vector<double>& traits = summaries.traits();
  const double nearest_trait = summaries.nearest_trait();
  const auto weighing = [&](Index packet) {
    const Vec own = load_first(&traits[packet], tree.size() - packet, 1);
    return [&, own](Vec squared, Index other) {
      return summaries.weigh(squared, own, splat(other == kNone ? nearest_trait : traits[other]));
    };
  };
  // The tree holds rounded centres, so its distances are lowered to bounds. The search goes far
  // enough past the limit for radii to stay beyond it.
  std::vector<double> errors(tree.size());
  for (Index k = 0; k < tree.size(); ++k) {
    for (Index c = 0; c < tree.columns(); ++c) errors[k] += std::abs(tree.point(k)[c]);
    errors[k] *= 0x1p-50 * std::sqrt(2 * summaries.sizes()[k]);
    job.team.checkpoint(k);
  }
  const double reach =
      1.001 * std::sqrt(job.limit) + 2 * *std::max_element(errors.begin(), errors.end());
  Shortlists found = search_tree(tree, reach * reach, weighing, job.team);
  job.team.run_ranges(tree.size(), 1024, 50.0 * tree.size(), [&](Index k, Index last, int) {
    for (; k < last; ++k) {
      Shortlist& list = found.lists[k];
      for (int place = 0; place < Shortlist::kLength; place += kLanes) {
        const Vec root = max(sqrt(load(list.distances + place)) * (1 - 0x1p-48) - errors[k], Vec{});
        store(list.distances + place, root * root);
      }
      for (Rival& rival : list.rivals) rival.members = Rival::kBound;
      found.radii[k] = list.last();
    }
  });
  return found;
}

Shortlists list_nearest(Summaries& summaries, Units& units, const Job& job) {
  if (suits_kd_tree(summaries.count(), summaries.columns()))
    return list_by_tree(summaries, units, job);
  SummarySource source(summaries, job.team);
  return sweep(source, job.limit, job.team);
}

void merge_reducible(Summaries& summaries, Units& units, Job& job) {
  const Index total = units.count(), few = job.refuses_ties ? 1 : kFewClusters;
  for (double before = kInfinity; units.count() > few && units.count() < kStalled * before;) {
    before = units.count();
    job.set_progress(units.count(), total, 0.4);
    Shortlists lists = list_nearest(summaries, units, job);
    Outcome outcome = merge_proven(std::move(lists), summaries, units, job);
    job.record(outcome.merges, units);
    job.team.checkpoint();

    for (const Merge& merge : outcome.merges) outcome.is_finished[merge.a] = true;
    std::vector<Index> remaining;
    for (Index unit = 0; unit < units.count(); ++unit)
      if (!outcome.is_finished[unit]) remaining.push_back(unit);
    summaries.keep(remaining);
    units.keep(remaining);
    units.sizes = summaries.sizes();
  }
  if (units.count() < 2) return;
  if (job.refuses_ties) throw MetTie();  // the chain would not notice one
  LiveSummaries live(summaries, job.team);
  job.record(follow_chain(live, units.count(), job.limit, job.team), units);
}

void merge_closest(Summaries& summaries, Units& units, Job& job) {
  job.team.set_progress(0, 0.2);
  Shortlists lists = list_nearest(summaries, units, job);
  make_exact(lists, SummarySource(summaries, job.team), job.team);
  LiveSummaries live(summaries, job.team);
  job.record(join_closest_pairs(live, units.count(), lists, job.limit, job.team), units);
}

// Shortlists hold squares, so this does without them.
void merge_unsquared(Summaries& summaries, const Units& units, Job& job) {
  LiveSummaries live(summaries, job.team, true);
  job.record(merge_one_by_one(live, units.count(), {}, job), units);
}

}  // namespace

void merge_summaries(const Table& table, const double* weights, Units units, Job& job) {
  Summaries summaries(table, weights, units, job.rule.method);
  if (is_geometric(job.rule.method) && !job.rule.on_squares)
    return merge_unsquared(summaries, units, job);
  is_reducible(job.rule.method) ? merge_reducible(summaries, units, job)
                                : merge_closest(summaries, units, job);
}

}  // namespace fastmva
