#include "hierarchy/duplicates.h"

namespace fastmva {

namespace {

std::uint64_t hash(const double* row, Index columns) {
  std::uint64_t state = 0;
  for (Index k = 0; k < columns; ++k) {
    state ^= bit_cast<std::uint64_t>(row[k]);
    state = (state ^ state >> 32) * 0x9e3779b97f4a7c15;
  }
  return (state ^ state >> 32) * 0x9e3779b97f4a7c15 >> 32;
}

}  // namespace

void Units::keep(Items units) {
  leaves = gather(leaves, units);
  sizes = gather(sizes, units);
}

Units join_duplicates(const Table& table, const Source& source, Merges& merges, Team& team) {
  std::vector<std::uint32_t> hashes(table.rows);
  team.run_ranges(table.rows, 1024, 5.0 * table.rows * table.columns,
                  [&](Index i, Index last, int) {
                    for (; i < last; ++i)
                      hashes[i] = static_cast<std::uint32_t>(hash(table.row(i), table.columns));
                  });

  std::vector<std::int32_t> slots(2 * table.rows, kNone);
  std::vector<Index> firsts, copies;
  for (Index i = 0; i < table.rows; ++i) {
    team.checkpoint(i);
    const auto is_other = [&](Index j) {
      return hashes[i] != hashes[j] || std::memcmp(table.row(i), table.row(j), 8 * table.columns);
    };
    std::size_t slot = hashes[i] * slots.size() >> 32;
    while (slots[slot] != kNone && is_other(slots[slot])) slot = (slot + 1) % slots.size();
    if (slots[slot] == kNone) {
      slots[slot] = static_cast<std::int32_t>(i);
    } else {
      firsts.push_back(slots[slot]), copies.push_back(i);
    }
  }

  Units units(source.size());
  if (copies.empty()) return units;
  std::vector<double> distances(copies.size());
  Tile tile;
  source.read_pairs(firsts, copies, distances.data(), tile);
  for (std::size_t k = 0; k < copies.size(); ++k) {
    if (distances[k] != 0) continue;
    merges.push_back({firsts[k], copies[k], 0});
    units.sizes[firsts[k]] += std::exchange(units.sizes[copies[k]], 0);
  }
  std::vector<Index> distinct;
  for (Index i = 0; i < units.count(); ++i)
    if (units.sizes[i] > 0) distinct.push_back(i);
  units.keep(distinct);
  return units;
}

}  // namespace fastmva
