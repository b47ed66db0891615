// The one matrix that a job owns. Each fold overwrites it with a smaller one.
#pragma once

#include "distance/pairwise.h"
#include "distance/stored.h"
#include "hierarchy/linkage/fold.h"
#include "hierarchy/linkage/in_order.h"
#include "hierarchy/linkage/job.h"

namespace fastmva {

inline double bytes_of_matrix(Index count) { return 8.0 * pairs_among(count); }

class OwnMatrix {
 public:
  bool exists() const { return values_.data(); }

  // Returns the source of what `write(Matrix)` leaves.
  template <class Write>
  std::unique_ptr<Source> refill(Index count, Job& job, Write write) {
    if (!exists()) {
      job.memory.require(bytes_of_matrix(count));
      job.memory.take(bytes_of_matrix(count));
      values_ = Buffer<double>(pairs_among(count));
    }
    const Matrix matrix{values_.data(), count, false, false};
    write(matrix);
    used_ = min(values_.size(), round_up(pairs_among(count), 8));
    return make_stored_source(matrix);
  }

  std::unique_ptr<Source> store(const Source& source, Job& job) {
    return refill(source.size(), job, [&](const Matrix& matrix) {
      if (!write_condensed(source, job.team, matrix)) throw InvalidEntry();
    });
  }

  // `source` is stored, and may be this matrix.
  std::unique_ptr<Source> fold(const Source& source, const Groups& groups, Job& job) {
    return refill(groups.count(), job, [&](const Matrix& matrix) {
      const auto fold_by = source.is_on_disk() ? fold_in_order : fold_stored;
      fold_by(source, groups, job.rule.method, static_cast<double*>(matrix.values), job.team);
    });
  }

  double* spare() const { return values_.data() + used_; }
  Index spare_size() const { return values_.size() - used_; }

 private:
  Buffer<double> values_;
  Index used_ = 0;
};

}  // namespace fastmva
