#include "hierarchy/linkage/singly.h"

#include "hierarchy/linkage/fold.h"
#include "hierarchy/linkage/listed_centres.h"
#include "hierarchy/linkage/live_matrix.h"
#include "hierarchy/linkage/one_by_one.h"
#include "hierarchy/linkage/own_matrix.h"
#include "hierarchy/linkage/square_matrix.h"

namespace fastmva {

namespace {

// With fewer units than this, shortlists cost more than they save.
constexpr Index kFewUnits = SquareMatrix::kMostItems;
// A fold to this share of the units, and its rows, take less memory than the rows without it.
constexpr double kWorthFolding = 0.67;

class Singly {
 public:
  Singly(Source& source, Units units, Shortlists lists, Job& job)
      : source_(&source), units_(std::move(units)), lists_(std::move(lists)), job_(job) {}

  void run() {
    if (fits_a_square()) return merge_in_square();
    const double row_bytes = LiveMatrix::most_bytes(units_.count());
    job_.memory.require(row_bytes);
    job_.team.set_progress(0, 0.1);
    if (source_->is_computed() && bytes_of_matrix(units_.count()) + row_bytes <= job_.memory.room())
      own(matrix_.store(*source_, job_));

    while (units_.count() > kFewUnits && !is_reducible(job_.rule.method)) {
      if (!lists_.count()) list_nearest();
      if (!merge_listed_centres()) break;
      if (units_.count() < 2) return;
      if (fits_a_square()) return merge_in_square();
    }
    if (!lists_.count()) job_.admit(check_entries(*source_, job_.team));
    LiveMatrix live(*source_, units_.sizes, job_, kInfinity, matrix_.spare(), matrix_.spare_size());
    job_.record(merge_one_by_one(live, units_.count(), lists_, job_), units_);
  }

 private:
  void list_nearest() {
    lists_ = sweep(*source_, job_.limit, job_.team);
    make_exact(lists_, *source_, job_.team);
    job_.admit(lists_.largest);
  }

  bool fits_a_square() const {
    const Index count = units_.count();
    return count <= SquareMatrix::kMostItems && 8.0 * count * count <= job_.memory.room();
  }

  void merge_in_square() {
    job_.record(SquareMatrix(*source_, units_.sizes, job_).merge_all(job_), units_);
  }

  // Keeps what the shortlists give, and folds the matrix, if they give enough.
  bool merge_listed_centres() {
    if (!job_.rule.on_squares || source_->is_computed()) return false;
    const Index count = units_.count();
    ListedCentres centres(*source_, lists_, units_, job_);
    Merges merges =
        join_closest_pairs<IfCrowded::kStop>(centres, count, lists_, job_.limit, job_.team);
    if (count - merges.size() > kWorthFolding * count) return false;
    job_.record(std::move(merges), units_);
    const Groups groups = centres.groups();
    if (groups.count() > 1) own(matrix_.fold(*source_, groups, job_));
    become_groups(units_, groups);
    lists_ = {};
    return true;
  }

  void own(std::unique_ptr<Source> source) { source_ = (owned_ = std::move(source)).get(); }

  Source* source_;
  std::unique_ptr<Source> owned_;
  OwnMatrix matrix_;
  Units units_;
  Shortlists lists_;
  Job& job_;
};

}  // namespace

bool sweeps_first(const Source& source) {
  return source.size() > kFewUnits && !source.is_computed();
}

void merge_singly(Source& source, Units units, Shortlists first_lists, Job& job) {
  Singly(source, std::move(units), std::move(first_lists), job).run();
}

}  // namespace fastmva
