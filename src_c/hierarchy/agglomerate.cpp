#include "hierarchy/agglomerate.h"

#include "hierarchy/linkage/by_summaries.h"
#include "hierarchy/linkage/disk_matrix.h"
#include "hierarchy/linkage/levels.h"
#include "hierarchy/linkage/own_matrix.h"
#include "hierarchy/linkage/rescaled.h"
#include "hierarchy/linkage/singly.h"
#include "hierarchy/linkage/square_matrix.h"
#include "hierarchy/neighbours/tree_shortlists.h"
#include "hierarchy/plain.h"
#include "hierarchy/spanning/boruvka.h"
#include "hierarchy/spanning/prim.h"

namespace fastmva {

namespace {

// Up to this many items, a whole square costs less than the columns of a triangle.
constexpr Index kFewForPrim = 700;

// Far enough past a height that no rounding on the way can lose a merge at it.
double past(double height) { return height * (1 + 1e-9) + 0x1p-1000; }

// Some heights were too low to be squared at the scale of the others.
struct LostHeights : std::exception {};

class Agglomeration {
 public:
  Agglomeration(const SourceSpec& spec, const LinkageOptions& options, Route route, bool may_square,
                Team& team)
      : spec_(spec),
        options_(options),
        team_(team),
        method_(method_named(options.method)),
        route_(route),
        may_square_(may_square && is_geometric(method_)) {}

  Merges run() && {
    if (SquareMatrix::is_plain(spec_)) {
      merge_plain();
    } else if (route_ == Route::kPrim && is_plain_table(spec_)) {
      merges_ = prim(spec_.table, team_);
    } else {
      follow_route();
    }
    if (is_reducible(method_)) {
      if (route_ == Route::kSummaries || route_ == Route::kLevels || route_ == Route::kPasses)
        make_monotone(merges_, source_->size(), team_);
      sort_by_height(merges_, team_);
    }
    const auto is_too_high = [&](const Merge& merge) { return merge.height > options_.up_to; };
    merges_.erase(std::find_if(merges_.begin(), merges_.end(), is_too_high), merges_.end());
    const bool is_whole = Index(merges_.size()) == size_of(spec_) - 1;
    if (options_.up_to == kInfinity && !is_whole) throw std::range_error("a height overflows");
    return std::move(merges_);
  }

 private:
  void merge_plain() {
    Job job = make_job(0, updates_squares());
    job.rule.may_overflow = false;
    job.merges = SquareMatrix(spec_, job.rule).merge_all(job);
    keep(job, 0);
  }

  // SciPy's chain updates Ward's distances without squaring them.
  bool updates_squares() const { return may_square_ && !follows_scipy(route_); }

  void follow_route() {
    spec_.metric.in_order = follows_scipy(route_);
    source_ = make_source(spec_, team_);
    units_ = spec_.table.values && joins_copies_first(route_)
                 ? join_duplicates(spec_.table, *source_, merges_, team_)
                 : Units(source_->size());
    if (units_.count() < 2) return;
    if (method_ == Method::kSingle) return span();
    if (route_ == Route::kSummaries) return merge_by_summaries(false);
    try {
      if (route_ == Route::kSummariesOrChain) return merge_by_summaries(true);
    } catch (const MetTie&) {
      // The chain breaks it as SciPy does.
    }
    try {
      merge_by_entries(0);
    } catch (const InvalidEntry&) {  // perhaps only a square that overflowed
      merge_by_entries(exponent_for_range());
    }
  }

  // Throws if an entry is invalid.
  int exponent_for_range() {
    const double largest = check_entries(*source_, team_);
    if (largest == 0) return 1;
    return min(1000, (updates_squares() ? 440 : 989) - std::ilogb(largest));
  }

  void span() {
    Job job = make_job(0, false);
    job.record(spanning_edges(job), units_);
    keep(job, 0);
  }

  Merges spanning_edges(Job& job) {
    const double limit = job.limit;
    if (route_ == Route::kPrim) {
      if (source_->size() <= kFewForPrim)
        return SquareMatrix(*source_, units_.sizes, job).merge_all(job);
      const bool fits =
          bytes_of_matrix(source_->size()) <= min(job.memory.room(), bytes_of_matrix(kSmall));
      OwnMatrix matrix;
      return source_->is_computed() && fits ? prim(*matrix.store(*source_, job), team_)
                                            : prim(*source_, team_);
    }
    if (route_ == Route::kBoruvkaOnShortlists)
      return span_by_shortlists(source_of_units(), limit, team_);
    const auto metric = tree_metric(spec_);
    Merges edges = span_by_tree(sort_units(*metric), past(metric->undo(limit)), team_);
    for (Merge& edge : edges) {
      if (edge.height < metric->doubtful && !are_copies(edge.a, edge.b))
        return span_by_shortlists(source_of_units(), limit, team_);
      edge.height = metric->finish(edge.height);
    }
    return edges;
  }

  bool are_copies(Index a, Index b) const {
    const double* row = spec_.table.row(units_.leaves[a]);
    return std::equal(row, row + spec_.table.columns, spec_.table.row(units_.leaves[b]));
  }

  void merge_by_summaries(bool refuses_ties) {
    Job job = make_job(0, may_square_);
    job.refuses_ties = refuses_ties;
    merge_summaries(spec_.table, spec_.metric.weights, units_, job);
    if (refuses_ties) {  // equal heights could stand in another order
      sort_by_height(job.merges, team_);
      for (std::size_t k = 1; k < job.merges.size(); ++k)
        job.require_gap(job.merges[k - 1].height, job.merges[k].height);
    }
    keep(job, 0);
  }

  // Works on the entries times 2^exponent.
  void merge_by_entries(int exponent) {
    Job job = make_job(exponent, updates_squares());
    const bool starts_from_lists =
        route_ == Route::kLevels || (job.rule.on_squares && sweeps_first(*source_));
    Shortlists lists = starts_from_lists && !exponent ? first_lists(job) : Shortlists();
    RescaledSource rescaled(source_of_units(), std::ldexp(1.0, exponent), job.rule.on_squares);
    Source& source = exponent || job.rule.on_squares ? rescaled : source_of_units();
    const auto merge = route_ == Route::kLevels   ? merge_by_levels
                       : route_ == Route::kPasses ? merge_in_passes
                                                  : merge_singly;
    merge(source, units_, std::move(lists), job);
    keep(job, exponent);
  }

  // Empty unless there is a quicker way to them than a sweep of the entries that the job works on.
  Shortlists first_lists(Job& job) {
    Shortlists lists;
    if (job.rule.on_squares) {
      job.team.set_progress(0, 0.3);
      lists = sweep(*source_, past(std::sqrt(job.limit)), team_);
      job.admit(lists.largest * lists.largest);
      lists.transform([](double distance) { return distance * distance; });
    } else if (const auto metric = tree_metric(spec_)) {
      const auto as_it_is = [](Index) { return [](Vec norm, Index) { return norm; }; };
      lists = search_tree(sort_units(*metric), past(metric->undo(job.limit)), as_it_is, team_);
      for (Index i = 0; metric->doubtful > 0 && i < lists.count(); ++i)
        if (lists.lists[i].distances[0] < metric->doubtful) return {};
      lists.transform([&](double norm) { return metric->finish(norm); });
    }
    return lists;
  }

  KdTree sort_units(TreeMetric metric) {
    KdTree tree(spec_.table, units_.leaves, metric.norm, team_);
    if (units_.count() == source_->size()) {  // each is a leaf, so nothing need be gathered
      units_.leaves = tree.order();
    } else {
      units_.keep(tree.order());
    }
    are_units_sorted_ = true;
    return tree;
  }

  Source& source_of_units() {
    if (!are_units_sorted_ && units_.count() == source_->size()) return *source_;
    if (!derived_) derived_ = source_->subset(units_.leaves, team_);
    return *derived_;
  }

  Job make_job(int exponent, bool on_squares) {
    const double limit = exponent ? std::ldexp(options_.up_to, exponent) : options_.up_to;
    return {{method_, options_.beta, on_squares},
            past(on_squares ? limit * limit : limit),
            exponent != 0,
            {options_.budget, options_.free_memory},
            team_,
            {}};
  }

  // Only copies may join where squares have lost their digits.
  void check_lowest(const Merges& merges) {
    std::vector<std::pair<Index, Index>> pairs;
    for (const auto [a, b, squared] : merges)
      if (squared < kLeastWholeSquare) pairs.emplace_back(min(a, b), max(a, b));
    if (source_->is_on_disk()) std::sort(pairs.begin(), pairs.end());
    Tile tile;
    double entry;
    for (std::size_t k = 0; k < pairs.size(); ++k) {
      team_.checkpoint(k);
      source_->read_pairs({&pairs[k].first, 1}, {&pairs[k].second, 1}, &entry, tile);
      if (entry > 0) throw LostHeights();
    }
  }

  void keep(Job& job, int exponent) {
    if (job.rule.on_squares && source_) check_lowest(job.merges);
    for (Merge& merge : job.merges) {
      if (job.rule.on_squares) merge.height = std::sqrt(max(merge.height, 0.0));
      if (exponent) merge.height = std::ldexp(merge.height, -exponent);
      if (merge.height == kInfinity) throw std::range_error("a height overflows");
    }
    job.merges.insert(job.merges.begin(), merges_.begin(), merges_.end());
    merges_ = std::move(job.merges);
  }

  SourceSpec spec_;
  const LinkageOptions& options_;
  Team& team_;
  const Method method_;
  const Route route_;
  const bool may_square_;
  bool are_units_sorted_ = false;
  std::unique_ptr<Source> source_, derived_;

  Units units_{0};
  Merges merges_;
};

}  // namespace

Merges agglomerate(const SourceSpec& spec, const LinkageOptions& options, Route route, Team& team) {
  try {
    return Agglomeration(spec, options, route, true, team).run();
  } catch (const LostHeights&) {
    return Agglomeration(spec, options, without_squares(spec, route), false, team).run();
  }
}

}  // namespace fastmva
