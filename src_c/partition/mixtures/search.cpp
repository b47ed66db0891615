#include "partition/mixtures/search.h"

#include "partition/mixtures/em.h"

namespace fastmva::mixtures {

namespace {

// Every start gets a few iterations (as in Biernacki, Celeux and Govaert 2003), and the best start
// of each candidate some more. Small tables can afford many.
constexpr Index kLeastForStart = 7, kMostForStart = 40, kLeastForCandidate = 16;
constexpr double kCellIterationsForCandidate = 8e5;
// Beyond that, a run goes on while this many iterations at its present pace would bring it within
// the margin of the best criterion.
constexpr double kHopefulIterations = 50, kMargin = 10;
// A run also waits while it is this near to a likelier one: in standard deviations for the means,
// and as a share for proportions and variances. That is first looked at after a few iterations.
constexpr double kTwinGap = 0.05;
constexpr Index kFirstHeat = 3;
// Criteria this close, per row, are tied, and the earlier candidate wins.
constexpr double kTie = 1e-10;
// Threads share the rows of a larger table, so that each keeps its part in the cache.
constexpr double kMostCellsApart = 2e6;

Form form_of(const MixtureTrial& trial, Index d) { return {d, trial.model[2] == 'I'}; }

// Whether each component of `a` has its like in `b`, so that the two are climbing one hill.
bool are_twins(const Mixture& a, const Mixture& b) {
  const auto are_near = [](double x, double y) { return std::abs(x - y) < kTwinGap * min(x, y); };
  const auto are_alike = [&](Index g, Index h) {
    if (!are_near(a.proportions[g], b.proportions[h])) return false;
    for (Index j = 0; j < a.form.d; ++j) {
      const Index at = a.form.diagonal(j);
      const double variance = a.covariances[g][at], shift = a.means[g][j] - b.means[h][j];
      if (!are_near(variance, b.covariances[h][at]) ||
          shift * shift > kTwinGap * kTwinGap * variance)
        return false;
    }
    return true;
  };
  for (Index g = 0; g < a.k(); ++g) {
    Index h = 0;
    while (h < b.k() && !are_alike(g, h)) ++h;
    if (h == b.k()) return false;
  }
  return true;
}

class Race {
 public:
  explicit Race(const Problem& problem)
      : problem_(problem),
        cells_(double(problem.rows.count()) * problem.rows.columns()),
        for_candidate_(max(kLeastForCandidate, Index(kCellIterationsForCandidate / cells_))),
        for_start_(std::clamp(for_candidate_ / 4, kLeastForStart, kMostForStart)),
        leaders_(problem.options.candidate_count) {
    runs_.reserve(problem.options.trial_count);
    for (Index t = 0; t < problem.options.trial_count; ++t)
      runs_.emplace_back(problem, problem.options.trials[t]);
  }

  // No run is ever dropped: if those ahead of it collapse, it is picked up again.
  void run(Team& team, const Fitters& crew) {
    double done = 0;
    for (std::vector<Run*> heat; !(heat = contenders()).empty(); rank()) {
      const Index count = heat.size();
      const double share = (1 - done) / 2;
      if (count >= 2 * crew.size() && cells_ <= kMostCellsApart) {
        team.set_progress(done, done + share);
        crew.run(count, kInfinity, [&](Index at, const Fitters& one) { advance(*heat[at], one); });
      } else {
        for (Index at = 0; at < count; ++at) {
          team.set_progress(done + share * at / count);
          advance(*heat[at], crew);
        }
      }
      done += share;
    }
  }

  const Run* leader(Index candidate) const { return leaders_[candidate]; }
  const Run* winner() const { return winner_; }

 private:
  void advance(Run& run, const Fitters& crew) const {
    const Index done = run.iterations();
    run.advance(done == 0 ? kFirstHeat : done < for_start_ ? for_start_ : 2 * done, crew);
  }

  // The dearest come first, so that the threads finish together.
  std::vector<Run*> contenders() {
    std::vector<Run*> heat;
    for (Run& run : runs_)
      if (run.is_paused() && deserves_more(run)) heat.push_back(&run);
    const auto cost = [&](const Run* run) {
      return pass_cycles(1, run->trial().k, form_of(run->trial(), problem_.rows.columns()));
    };
    std::stable_sort(heat.begin(), heat.end(), [&](Run* a, Run* b) { return cost(a) > cost(b); });
    return heat;
  }

  bool deserves_more(const Run& run) const {
    if (run.iterations() == 0 || problem_.options.tolerance == 0) return true;
    const Run& leader = *leaders_[run.trial().candidate];
    if (&run == winner_ || (&run == &leader && run.iterations() < for_candidate_)) return true;
    if (has_likelier_twin(run)) return false;
    if (run.iterations() < for_start_) return true;
    // ICL is never above BIC, so this bounds either.
    const double hope = run.loglik() + kHopefulIterations * max(run.pace(), 0.0);
    // A slow run may be on a saddle, so while iterations are cheap it need not be catching up.
    const double allowance = 2 * run.iterations() < for_candidate_ ? kMargin / 2 : 0;
    return hope >= leader.loglik() - allowance &&
           2 * hope - run.trial().penalty >= criterion(*winner_) - kMargin;
  }

  // The runs of a candidate are neighbours.
  bool has_likelier_twin(const Run& run) const {
    const Index candidate = run.trial().candidate;
    if (&run == leaders_[candidate]) return false;
    const Run *other = &run, *end = runs_.data() + runs_.size();
    while (other > runs_.data() && other[-1].trial().candidate == candidate) --other;
    for (; other < end && other->trial().candidate == candidate; ++other)
      if (!other->has_failed() &&
          (other == leaders_[candidate] || other->loglik() > run.loglik()) &&
          are_twins(run.mixture(), other->mixture()))
        return true;
    return false;
  }

  void rank() {
    const double tie = kTie * problem_.spread.weight();
    std::fill(leaders_.begin(), leaders_.end(), nullptr);
    for (const Run& run : runs_) {
      const Run*& leader = leaders_[run.trial().candidate];
      if (!leader ||
          (!run.has_failed() && (leader->has_failed() || run.loglik() > leader->loglik() + tie)))
        leader = &run;
    }
    winner_ = nullptr;
    for (const Run* leader : leaders_)
      if (leader && !leader->has_failed() &&
          (!winner_ || criterion(*leader) > criterion(*winner_) + tie))
        winner_ = leader;
  }

  double criterion(const Run& run) const {
    const double loglik = problem_.options.by_icl ? run.likelihood().classification : run.loglik();
    return 2 * loglik - run.trial().penalty;
  }

  const Problem& problem_;
  const double cells_;
  const Index for_candidate_, for_start_;
  std::vector<Run> runs_;
  std::vector<const Run*> leaders_;  // each candidate's likeliest run
  const Run* winner_ = nullptr;
};

void write_parameters(const Mixture& mixture, const double* origin, const MixtureArrays& out) {
  const Index d = mixture.form.d, step = mixture.form.is_diagonal ? d + 1 : 1;
  for (Index g = 0; g < mixture.k(); ++g) {
    out.proportions[g] = mixture.proportions[g];
    for (Index j = 0; j < d; ++j) out.means[g * d + j] = origin[j] + mixture.means[g][j];
    for (Index j = 0; j < mixture.form.width(); ++j)
      out.covariances[g * d * d + j * step] = mixture.covariances[g][j];
  }
}

}  // namespace

Index search(const Host& host, const MixtureSearch& options, MixtureReport* reports,
             const MixtureArrays& best) {
  const Table& table = options.data.table;
  Form widest{table.columns, true};
  double cycles = 0;
  for (const MixtureTrial& trial : Span(options.trials, options.trial_count)) {
    const Form form = form_of(trial, table.columns);
    widest.is_diagonal &= form.is_diagonal;
    cycles += kLeastForCandidate * pass_cycles(table.rows + kChunkRows, trial.k, form);
  }
  Team team(host, cycles);
  Scratch scratch(team);
  const Fitters crew(team, scratch);

  const Rows rows(options.data, options.origin, crew);
  std::optional<Rows> sample;
  if (options.sample.table.values != table.values)
    sample.emplace(options.sample, options.origin, crew);
  const Spread spread(rows, widest, options.resolutions, crew);
  const Problem problem{options, rows, sample ? *sample : rows, spread};
  Race race(problem);
  race.run(team, crew);

  for (Index candidate = 0; candidate < options.candidate_count; ++candidate) {
    if (const Run* run = race.leader(candidate))
      reports[candidate] = {run->loglik(), run->likelihood().classification, run->iterations(),
                            static_cast<int>(run->status())};
  }
  if (!race.winner()) return -1;
  write_parameters(race.winner()->mixture(), options.origin, best);
  return race.winner()->trial().candidate;
}

}  // namespace fastmva::mixtures
