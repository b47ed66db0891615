// What it would do to the loss to swap each of a batch of items for each medoid.
//
// An item at distance d from the candidate, and d1 and d2 from its two nearest medoids, changes the
// loss by min(d - d1, 0) whichever medoid goes, and by clamp(d, d1, d2) - d1 more if its own does.
#pragma once

#include "partition/medoids.h"

namespace fastmva::partitioning {

struct Swap {
  double change;
  Index cluster, item;
};

class SwapSearch {
 public:
  static constexpr Index kBatch = Tile::kAlignment;

  SwapSearch(const Source& source, const Medoids& medoids, Crew crew);

  // The best swap of a medoid for one of the items from `batch * kBatch`; a change of 0 is none.
  Swap best_in(Index batch, bool checks_entries);

  // Stores the distances from the medoids and from the items that came nearest to replacing one,
  // `batches` of them in all. Every batch must have been weighed.
  void draw_up_shortlist(Index batches);
  // As `best_in`, for a batch of the shortlist.
  Swap best_shortlisted(Index batch);

 private:
  struct Scratch {
    Tile tile;
    Buffer<double> square{kBatch * kBatch};
  };

  Items batch_from(Index first) const {
    return Items(everyone_).slice(first, min(first + kBatch, source_.size()));
  }
  template <class SquareOf>
  Swap weigh(Items candidates, double cycles, SquareOf square_of);
  void read_square(Items items, Items candidates, Scratch& scratch) const;
  void add_changes(Items items, const double* square, double* changes) const;

  const Source& source_;
  const Medoids& medoids_;
  const Crew crew_;
  const std::vector<Index> everyone_;
  const Index k_, part_size_, parts_;
  // For each part of the items: a row of changes for each medoid, and then the row that they share.
  Buffer<double> changes_;
  std::vector<Scratch> scratch_;
  std::vector<double> least_changes_;  // of each item, when it was last weighed
  std::vector<Index> shortlist_;
  Buffer<double> shortlisted_;  // for each batch, a row of distances for each item
};

}  // namespace fastmva::partitioning
