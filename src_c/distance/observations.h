// The rows of a table, under a metric, as a source.
#pragma once

#include "distance/measure.h"
#include "distance/source.h"

namespace fastmva {

// Between the rows of `a` (a tile's rows) and of `b` (its columns). Only `read` allows two tables.
std::unique_ptr<Source> make_observations(const Table& a, const Table& b, const MetricSpec& metric,
                                          Team& team);

// Measures every pair column by column.
class Observations : public Source {
 public:
  Observations(const Table& a, const Table& b, const MetricSpec& metric);

  void read(Items rows, Index left, Index right, Tile& tile) const override;
  void read_pairs(Items a, Items b, double* out, Tile& tile) const override;
  void read_row(Index item, Items others, double* out, Tile& tile) const override;
  std::unique_ptr<Source> subset(Items items, Team& team) const override;

 protected:
  Observations(const Table& a, const Table& b, const MetricSpec& metric,
               std::unique_ptr<Measure> measure);

  const Table a_, b_;
  const MetricSpec metric_;

 private:
  template <class ItemAt>
  void measure(Span<const double*> rows, ItemAt item_at, Index count, double* const* out,
               Tile& tile) const;

  std::unique_ptr<Measure> measure_;
  Buffer<double> own_rows_;  // of a subset
};

}  // namespace fastmva
