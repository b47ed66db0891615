#include "distance/source.h"

#include "distance/observations.h"
#include "distance/sieve.h"
#include "distance/stored.h"

namespace fastmva {

void Source::sift(Items rows, Index left, Index right, Sieve& sieve, Tile& tile) const {
  constexpr int kStep = 4 * kLanes;
  screen(rows, left, right, tile);
  const double* radii = sieve.radii;
  EntryCheck check = sieve.check;
  for (Index r = 0; r < rows.size(); ++r) {
    const double *row = tile.row(r), *next_row = tile.row(min(r + 1, rows.size() - 1));
    const Vec own = splat(radii[rows[r]]);
    Index j = max(left, rows[r] + 1);
    const auto keep = [&](int k) { sieve.add(rows[r], j + k, row[j + k]); };
    for (; j + kStep <= right; j += kStep) {
      std::uint64_t hits = 0;
      FASTMVA_UNROLL
      for (int k = 0; k < kStep; k += kLanes) {
        prefetch_far(next_row + j + k);
        const Vec entries = load(row + j + k);
        check.add(entries);
        hits |= std::uint64_t{lanes_below(entries, max(own, load(radii + j + k)))} << k;
      }
      for_each_bit(hits, keep);
    }
    for (; j < right; j += kLanes) {
      check.add(load_first(row + j, right - j));
      for_each_bit(lanes_below(load_first(row + j, right - j, kInfinity),
                               max(own, load_first(radii + j, right - j))),
                   keep);
    }
  }
  sieve.check = check;
}

std::unique_ptr<Source> make_source(const SourceSpec& spec, Team& team) {
  if (spec.matrix.values) return make_stored_source(spec.matrix, spec.is_on_disk);
  return make_observations(spec.table, spec.table, spec.metric, team);
}

double cycles_per_sweep(const SourceSpec& spec) {
  const double per_pair = spec.matrix.values ? 2 : 2 + double(spec.table.columns) / kLanes;
  return per_pair * pairs_among(size_of(spec));
}

}  // namespace fastmva
