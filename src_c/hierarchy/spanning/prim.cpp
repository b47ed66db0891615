#include "hierarchy/spanning/prim.h"

#include "distance/entry_check.h"

namespace fastmva {

Merges prim(const Source& source, Team& team) {
  constexpr Index kMostInside = 32;
  const Index count = source.size();
  std::vector<double> row(count + kLanes);
  PerWorker<Tile> tiles(team);
  return prim(count, kMostInside, [&](Index item, Index place, Items others) {
    team.set_progress(1 - double(others.size()) * others.size() / count / count);
    read_row(source, item, others, row.data(), tiles, team);
    row[place] = 0;
    EntryCheck check;
    check.add(row.data(), others.size());
    check.verdict();
    return row.data();
  });
}

}  // namespace fastmva
