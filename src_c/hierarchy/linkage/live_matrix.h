// The distances among the live clusters, for a source that is neither copied nor changed.
//
// No column is ever written: of two clusters, the younger holds their entry. A merged cluster has a
// row of its own, and the source speaks for those that never merged. A row is brought up to date
// when it is needed, which as a rule is once.
#pragma once

#include "hierarchy/linkage/job.h"

namespace fastmva {

class LiveMatrix {
 public:
  // The bytes of rows that `count` units can come to need.
  static double most_bytes(Index count) { return 3.5 * count * count; }

  // Is full once its rows take `allowance` bytes. `spare` is memory that it may use for nothing.
  LiveMatrix(const Source& source, const std::vector<double>& sizes, Job& job, double allowance,
             double* spare = nullptr, Index spare_size = 0);
  ~LiveMatrix() { job_.memory.give_back(bytes_); }

  // The interfaces of chain.h, closest_pair.h and conga_line.h. The lowest index wins a tie.
  Neighbour nearest(Index cluster);
  Neighbour nearest_older(Index cluster);
  Neighbour nearest_outside(Index cluster, Items others);
  double distance(Index a, Index b);
  void merge(Index a, Index b, double distance);
  void retire(Index cluster);
  void set_aside(Index cluster);
  bool is_full() const {
    return bytes_ >= allowance_ && unused_rows_.size() < 2 && room_end_ - room_ < 2 * width();
  }

  bool is_live(Index cluster) const { return births_[cluster] != kGone; }
  Index merged_count() const { return merged_; }
  bool is_unmerged(Index cluster) const { return births_[cluster] == 0; }

  // For a source on disk. Of the unmerged clusters, these ascending ones and no others get rows, in
  // one pass.
  void keep_unmerged_rows(Items wanted);
  // How many unmerged clusters could have rows within the allowance.
  Index rows_to_spare() const;
  bool has_row(Index cluster) const { return rows_[cluster].values; }
  double entry(Index cluster, Index older) const {
    return rows_[cluster].values[slot(older, rows_[cluster].layout)];
  }

 private:
  static constexpr double kFewestRows = 48;
  static constexpr std::int32_t kGone = std::numeric_limits<std::int32_t>::max();

  struct Row {
    double* values = nullptr;
    std::int32_t layout = 0;  // in which its columns stand
    std::int32_t as_of = 0;   // it is right for the clusters born up to this step
  };

  Index slot(Index cluster, Index layout) const { return slots_[layout * count_ + cluster]; }
  Index slot(Index cluster) const { return slot(cluster, layout_); }
  Index width() const { return clusters_.size(); }

  // How to bring a row up to date, in any order of its slots.
  struct Update {
    Index cluster;
    Row old;
    double* values;
  };
  Update begin_update(Index cluster);
  void apply(const Update& update, Index first, Index last, Tile& tile) const;
  void end_update(const Update& update);
  template <class Visit>
  void for_each_younger(Index step, Index first, Index last, Visit visit) const;

  Neighbour renew_row(Index cluster);
  template <class Prepare>
  Neighbour scan(const double* row, double born_before, double cycles, Prepare prepare);
  double cycles(const Update& update) const;

  Index row_length() const;
  double* new_row();
  void forget(Index cluster);
  void close_gaps();

  const Source& source_;
  Job& job_;
  PerWorker<Tile> tiles_;
  const Index count_;
  Index live_;
  Index merged_ = 0;  // of the live clusters
  std::int32_t step_ = 0, layout_ = 0;
  std::vector<Index> born_at_{kNone};  // each step
  Neighbour nearest_to_newest_{};
  std::vector<Neighbour> nearest_in_range_;

  // By cluster.
  std::vector<Row> rows_;
  std::vector<std::int32_t> births_;  // 0 for one that never merged
  std::vector<std::int32_t> slots_;   // in each layout so far
  std::vector<double> floors_;        // 0 while it is live and unmerged, and then infinite

  // By slot.
  std::vector<Index> clusters_;
  std::vector<Index>
      unmerged_;  // the slot's cluster if it never merged; else a neighbour that is so
  std::vector<double> slot_births_, sizes_;

  std::vector<Buffer<double>> slabs_;
  std::vector<double*> unused_rows_;
  double *room_, *room_end_;
  double bytes_ = 0;
  const double allowance_;
};

}  // namespace fastmva
