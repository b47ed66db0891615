// Sums of matrices over the rows of a table, with the same bits for any number of threads.
#pragma once

#include <optional>

#include "base/team.h"
#include "ordination/padded.h"

namespace fastmva::ordination {

// Deals bands of rows to a few stripes, each of which adds up a matrix of its own.
class Stripes {
 public:
  static constexpr Index kBand = 48;

  // If given, each stripe takes one run of at least so many items, which it can prefetch. If not,
  // the bands are dealt in turn, which evens out a triangle.
  using Runs = std::optional<Index>;

  Stripes(Index items, Index rows, Index columns, Runs runs = {})
      : items_(items), rows_(rows), columns_(columns), in_runs_(runs) {
    const Index least = max(kLeastItems, runs.value_or(0));
    Index count = 1;
    while (count < kMostStripes && 2 * count * least <= items) count *= 2;
    parts_.resize(count);
  }

  // Calls body(first, last, part, worker) for each band, and returns the parts as merged in order.
  template <class Body, class Merge>
  Padded fold(Team& team, double cycles, Body body, Merge merge) {
    const Index count = parts_.size();
    const Index bands_per_check = cycles * kBand < Team::kBriefCycles * items_ ? 64 : 1;
    team.run(count, cycles, [&](Index stripe, int worker) {
      parts_[stripe] = Padded(rows_, columns_);
      Index bands = 0;
      const Index run = in_runs_ ? round_up(divide_up(items_, count), kBand) : kBand;
      const Index end = in_runs_ ? min(items_, (stripe + 1) * run) : items_;
      for (Index first = stripe * run; first < end; first += in_runs_ ? kBand : count * kBand) {
        body(first, min(items_, first + kBand), parts_[stripe], worker);
        if (++bands % bands_per_check == 0) team.checkpoint();
      }
    });
    for (Index stripe = 1; stripe < count; ++stripe) merge(parts_[0], parts_[stripe]);
    return std::move(parts_[0]);
  }

  template <class Body>
  Padded sum(Team& team, double cycles, Body body) {
    return fold(team, cycles, body, [](Padded& total, const Padded& part) { total.add(part); });
  }

 private:
  static constexpr Index kMostStripes = 32, kLeastItems = 384;

  Index items_, rows_, columns_;
  bool in_runs_;
  std::vector<Padded> parts_;
};

}  // namespace fastmva::ordination
