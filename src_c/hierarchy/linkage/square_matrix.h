// The distances among a few clusters, as a square that lies in the cache and is kept whole.
#pragma once

#include "hierarchy/argmin.h"
#include "hierarchy/linkage/job.h"

namespace fastmva {

class SquareMatrix {
 public:
  static constexpr Index kMostItems = 1400;

  // Checks the entries.
  SquareMatrix(const Source& source, const std::vector<double>& sizes, Job& job);

  // Few and plain entries, or rows, are read without a source.
  static bool is_plain(const SourceSpec& spec);
  SquareMatrix(const SourceSpec& plain, const Rule& rule);

  // By Prim's algorithm, the chain or the closest pairs, as the rule needs.
  Merges merge_all(Job& job);

  // The interfaces of chain.h and closest_pair.h. The lowest index wins a tie.
  Neighbour nearest(Index cluster) const { return scan(cluster, 0, kInfinity); }
  Neighbour nearest_older(Index cluster) const {
    const bool has_merged = births_[cluster] > 0;
    return has_merged ? scan(cluster, 0, births_[cluster]) : scan(cluster, cluster + 1, 1);
  }
  void merge(Index a, Index b, double distance);
  void retire(Index cluster) {
    births_[cluster] = kInfinity;
    const std::int16_t last = live_[--live_count_];
    live_[places_[last] = places_[cluster]] = last;
  }
  void set_aside(Index) {}
  bool is_full() const { return false; }

 private:
  // Up to this many items, it costs less to work on every entry than to keep track of them.
  static constexpr Index kHandful = 48;
  SquareMatrix(Index count, const Rule& rule);
  void copy(const double* condensed);
  void copy_run(const double* from, Index i, Index left, Index right, bool squares,
                EntryCheck& check);
  void mirror();
  void measure(const Table& table);
  Merges join_by_whole_scans(double limit);
  double* row(Index cluster) const { return &values_[cluster * stride_]; }

  Neighbour scan(Index cluster, Index first, double born_before) const {
    return short_argmin(first, count_, [&, entries = row(cluster)](Index k) {
      return select(load(births_ + k) < born_before, load(entries + k), splat(kInfinity));
    });
  }

  const Rule& rule_;  // the job's, which learns the range of the entries as they are read
  const Index count_, stride_;
  const Buffer<double> storage_;
  double* const values_;
  Index live_count_;
  double step_ = 0;
  std::int16_t live_[kMostItems], places_[kMostItems];  // each undoes the other
  alignas(64) double handful_[kHandful * (kHandful | 8) + kScanStep];
  alignas(64) double births_[kMostItems + kScanStep], sizes_[kMostItems + kLanes];
};

}  // namespace fastmva
