// From the distances between units to those between their groups.
#pragma once

#include "hierarchy/linkage/groups.h"

namespace fastmva {

// Reads a stored source once, and writes the condensed matrix of the groups. That may take the
// place of the source's own.
void fold_stored(const Source& source, const Groups& groups, Method method, double* condensed,
                 Team& team);

// The groups of a computed source, as a source that is folded whenever it is read.
class GroupedSource final : public Source {
 public:
  static std::unique_ptr<GroupedSource> of(const Source& source, const Groups& groups,
                                           Method method, Team& team);

  void read(Items rows, Index left, Index right, Tile& tile) const override;
  bool prepare_screen(Team& team) override { return leaves_->prepare_screen(team); }
  void screen(Items rows, Index left, Index right, Tile& tile) const override;
  void read_pairs(Items a, Items b, double* out, Tile& tile) const override;
  void read_row(Index item, Items others, double* out, Tile& tile) const override;

 private:
  GroupedSource(std::unique_ptr<Source> leaves, Groups groups, Method method, Team& team);

  void fold(Items rows, Index left, Index right, Tile& tile, Precision precision) const;

  std::unique_ptr<Source> leaves_;  // in the order of their groups
  Groups groups_;
  Method method_;
  Team& team_;
};

}  // namespace fastmva
