#include "hierarchy/routes.h"

#include "distance/pairwise.h"
#include "distance/stored.h"
#include "hierarchy/linkage/by_summaries.h"
#include "hierarchy/linkage/levels.h"
#include "hierarchy/linkage/rescaled.h"
#include "hierarchy/linkage/summaries.h"
#include "hierarchy/neighbours/tree_shortlists.h"
#include "hierarchy/spanning/boruvka.h"
#include "hierarchy/spanning/prim.h"

namespace fastmva {

namespace {

// Up to this many items, ties fall as they do in SciPy.
constexpr Index kSmall = 2000;
// Up to this many, the plain routes are also the quickest.
constexpr Index kTiny = 400;

class Router {
 public:
  Router(const SourceSpec& spec, const LinkageOptions& options, Team& team)
      : spec_(spec), options_(options), team_(team), method_(method_named(options.method)) {
    follows_scipy_ =
        options.plain_chain || size_of(spec) <= (is_reducible(method_) ? kSmall : kTiny);
    spec_.metric.in_order = follows_scipy_ && is_reducible(method_);
    source_ = make_source(spec_, team);
    uses_summaries_ = !follows_scipy_ && has_summaries();
    // Under flexible and Ward, joined copies do not keep the distances of their row.
    const bool keeps_entries = method_ != Method::kFlexible && method_ != Method::kWard;
    tree_metric_ = follows_scipy_ ? std::nullopt : tree_metric(spec_);
    const bool minds_copies = !follows_scipy_ && !(method_ == Method::kSingle && tree_metric_);
    units_ = minds_copies && spec.table.values && (keeps_entries || uses_summaries_)
                 ? join_duplicates(spec.table, *source_, merges_, team)
                 : Units(source_->size());
  }

  Merges run() && {
    if (units_.count() > 1) choose_route();
    if (is_reducible(method_) && method_ != Method::kSingle && !follows_scipy_)
      make_monotone(merges_, source_->size());
    if (is_reducible(method_)) sort_by_height(merges_);
    const auto is_too_high = [&](const Merge& merge) { return merge.height > options_.up_to; };
    merges_.erase(std::find_if(merges_.begin(), merges_.end(), is_too_high), merges_.end());
    const bool is_whole = Index(merges_.size()) == source_->size() - 1;
    if (options_.up_to == kInfinity && !is_whole) throw std::range_error("a height overflows");
    return std::move(merges_);
  }

 private:
  void choose_route() {
    if (method_ == Method::kSingle) return span();
    if (uses_summaries_) return merge_by_summaries(false);
    if (try_untied()) return;
    try {
      merge_by_entries(0);
    } catch (const InvalidEntry&) {  // perhaps only a square that overflowed
      merge_by_entries(exponent_for_range());
    }
  }

  // Without ties all routes give SciPy's tree, and with few columns this one is much the quickest.
  bool try_untied() {
    if (options_.plain_chain || !is_reducible(method_) || !has_summaries() ||
        !suits_kd_tree(spec_.table.rows, spec_.table.columns))
      return false;
    try {
      merge_by_summaries(true);
      return true;
    } catch (const MetTie&) {
      return false;
    }
  }

  // Throws if an entry is invalid, or if no scale suits them all.
  int exponent_for_range() {
    const double largest = check_entries(*source_, team_);
    if (largest == 0) return 1;
    const int exponent = min(1000, (is_geometric(method_) ? 440 : 890) - std::ilogb(largest));
    if (!is_geometric(method_)) return exponent;
    const double least = std::ldexp(1.0, -500 - exponent);
    for_each_run(*source_, team_, [&](Index, Index from, Index to, const double* row, int) {
      if (std::any_of(row + from, row + to,
                      [&](double entry) { return entry > 0 && entry < least; }))
        throw std::range_error("its largest and smallest distances cannot both be squared");
    });
    return exponent;
  }

  bool has_summaries() const {
    if (!spec_.table.values) return false;
    const std::string_view metric = spec_.metric.name;
    const bool is_linear = is_geometric(method_)
                               ? metric == "euclidean"
                               : method_ == Method::kAverage && metric == "sqeuclidean";
    return is_linear && suits_summaries(spec_.table, spec_.metric.weights);
  }

  void span() {
    Job job = make_job(0, false);
    const Merges edges = spanning_edges(job.limit);
    job.record(edges, units_);
    keep(job, 0);
  }

  Merges spanning_edges(double limit) {
    if (follows_scipy_) return prim(source_->size() <= kSmall ? stored() : *source_, team_);
    const auto& metric = tree_metric_;
    if (!metric) return span_by_shortlists(source_of_units(), limit, team_);
    Merges edges = span_by_tree(sort_units(*metric), past(metric->undo(limit)), team_);
    for (Merge& edge : edges) edge.height = metric->finish(edge.height);
    return edges;
  }

  void merge_by_summaries(bool refuses_ties) {
    Job job = make_job(0, is_geometric(method_));
    job.refuses_ties = refuses_ties;
    merge_summaries(spec_.table, spec_.metric.weights, units_, job);
    if (refuses_ties) {  // equal heights could stand in another order
      sort_by_height(job.merges);
      for (std::size_t k = 1; k < job.merges.size(); ++k)
        job.require_gap(job.merges[k - 1].height, job.merges[k].height);
    }
    keep(job, 0);
  }

  // Works on the entries times 2^exponent.
  void merge_by_entries(int exponent) {
    const bool is_singly = follows_scipy_ || !is_reducible(method_) ||
                           (method_ == Method::kWard && source_->is_computed());
    Job job = make_job(exponent, is_geometric(method_) && !(is_singly && method_ == Method::kWard));
    Shortlists lists = is_singly || exponent ? Shortlists() : first_lists(job);
    RescaledSource rescaled(source_of_units(), std::ldexp(1.0, exponent), job.rule.on_squares);
    Source& source = exponent || job.rule.on_squares ? rescaled : source_of_units();
    is_singly ? merge_singly(source, units_, job)
              : merge_by_levels(source, units_, std::move(lists), job);
    keep(job, exponent);
  }

  // Empty unless there is a quicker way to them than a sweep of the entries that the job works on.
  Shortlists first_lists(const Job& job) {
    Shortlists lists;
    if (job.rule.on_squares) {
      job.team.set_progress(0, 0.3);
      lists = sweep(*source_, past(std::sqrt(job.limit)), team_);
      job.admit(lists.largest * lists.largest);
      lists.transform([](double distance) { return distance * distance; });
    } else if (const auto& metric = tree_metric_) {
      const auto as_it_is = [](Index) { return [](Vec norm, Index) { return norm; }; };
      lists = search_tree(sort_units(*metric), past(metric->undo(job.limit)), as_it_is, team_);
      lists.transform([&](double norm) { return metric->finish(norm); });
    }
    return lists;
  }

  KdTree sort_units(TreeMetric metric) {
    KdTree tree(spec_.table, units_.leaves, metric.norm, team_);
    units_.keep(tree.order());
    are_units_sorted_ = true;
    return tree;
  }

  Source& source_of_units() {
    if (!are_units_sorted_ && units_.count() == source_->size()) return *source_;
    if (!derived_) derived_ = source_->subset(units_.leaves, team_);
    return *derived_;
  }

  const Source& stored() {
    if (!source_->is_computed()) return *source_;
    matrix_ = Buffer<double>(pairs_among(source_->size()));
    const Matrix matrix{matrix_.data(), source_->size(), false, false};
    write_condensed(*source_, team_, matrix);
    return *(derived_ = make_stored_source(matrix));
  }

  // Far enough past a height that no rounding on the way can lose a merge at it.
  static double past(double height) { return height * (1 + 1e-9) + 0x1p-1000; }

  Job make_job(int exponent, bool on_squares) {
    const double limit = std::ldexp(options_.up_to, exponent);
    return {{method_, options_.beta, on_squares},
            past(on_squares ? limit * limit : limit),
            options_.is_on_disk,
            exponent != 0,
            {options_.budget, options_.free_memory},
            team_,
            {}};
  }

  void keep(Job& job, int exponent) {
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
  bool follows_scipy_, uses_summaries_, are_units_sorted_ = false;
  std::unique_ptr<Source> source_, derived_;
  std::optional<TreeMetric> tree_metric_;
  Buffer<double> matrix_;
  Units units_{0};
  Merges merges_;
};

}  // namespace

Merges agglomerate(const SourceSpec& spec, const LinkageOptions& options, Team& team) {
  return Router(spec, options, team).run();
}

}  // namespace fastmva
