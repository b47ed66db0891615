// Finds the rows that may belong elsewhere, and skips the others by the triangle inequality.
//
// As in Yinyang k-means (Ding et al. 2015), each row has an upper bound on the distance to its own
// centre, and a lower bound for each group of the other centres; with one group, that is Hamerly's
// (2010) algorithm. Groups that the bounds do not rule out are screened in float32, and what the
// screen cannot prove is decided in float64. Comparisons are written so that NaN proves nothing.
#pragma once

#include "partition/clusters.h"
#include "partition/screen.h"

namespace fastmva::partitioning {

// One bit for each group of centres.
using Groups = std::uint32_t;

// A row that a transfer might suit, and the groups that it might go to.
struct Doubt {
  Index row;
  Groups rivals;
};

class Bounds {
 public:
  // The groups are formed from these centres, once.
  Bounds(const Points& points, const Clusters& clusters, Crew crew);

  // Gives each row the label of its nearest centre, the first among equals.
  const Moves& assign(Label* labels);

  // Every row for which Hartigan's test may find a better cluster, block by block. The caller must
  // `anchor` each of them.
  const std::vector<std::vector<Doubt>>& find_doubts(Label* labels);

  // Renews the bounds without changing a label, for `rivals`.
  void renew(Label* labels);

  // The groups that may hold a centre as near as the row's own, if none has moved more than `reach`
  // since the last pass.
  Groups rivals(Index row, Label label, double reach) const;
  double drift(Label j) const;
  const PointArray& centres_at_last_pass() const { return seen_; }

  // Renews a row's upper bound. `forget` is for a row that was moved without being in doubt.
  void anchor(Index row, Label label, const double* point);
  void forget(Index row);

  template <class Visit>
  void for_each_centre(Groups groups, Visit visit) const {
    for_each_bit(groups, [&](int group) {
      const Index end = min<Index>((group + 1) * group_size_, centre_at_.size());
      for (Index slot = group * group_size_; slot < end; ++slot) visit(centre_at_[slot]);
    });
  }

  Label nearest(const double* point, Groups groups) const;

 private:
  enum class Pass { kAssign, kRenew, kFindDoubts };

  // In a search for doubts, the distance to a row's own centre counts for more than it is, and the
  // others for less: by the most that Hartigan's test could make them.
  struct Centre {
    Label group = 0;
    float own_factor = 1;
    float growth = 1, drift = 0;  // what its last move does to an upper bound
  };
  struct Group {
    float shrinkage, drift;  // likewise, to a lower bound
  };

  using Slots = Vector<std::int32_t>;
  // For each row of a panel: its squared norm, its least squared bound and that one's slot, and a
  // bound on its distance from the group's other centres.
  struct Screened {
    Floats norms, least, next;
    Slots slots;
  };

  struct Scratch {
    Scratch(const Points& points, Index groups);

    Panel panel;
    PointArray point;
    // Bits for the rows of a block: those to screen against each group, and then against any.
    Buffer<std::uint64_t> wanted;
    Buffer<std::int32_t> list;
    // The bits of a row's least screened value, above its slot; and each group's second least.
    Buffer<std::uint64_t> winners;
    Buffer<float> runners_up;
  };

  void run(Pass pass, Label* labels);
  void follow_centres(Pass pass);
  void loosen(Index block, const Label* labels, Scratch& scratch);
  template <bool Discounted>
  Screened screen_panel(Index block, Index group, const std::int32_t* places, Index left,
                        Panel& panel) const;
  Index assign_clear_rows(Index block, Index count, Label* labels, Scratch& scratch);
  template <bool Discounted>
  void screen_group(Index block, Index group, Index count, Scratch& scratch);
  void settle(Pass pass, Index block, Index place, Label* labels, Scratch& scratch);

  // A block's lower bounds, group after group, and then its upper bounds.
  float* lower(Index block, Index group) const {
    return &bounds_[(block * (group_count_ + 1) + group) * stride_];
  }
  float* upper(Index block) const { return lower(block, group_count_); }
  Groups groups_within(float limit, Index block, Index place) const;
  double screen_distance(const double* a, const double* b) const;

  const Points& points_;
  const Clusters& clusters_;
  const Crew crew_;
  const Index group_size_, group_count_, stride_;
  const std::vector<Label> centre_at_;  // each slot
  Screen screen_;
  std::vector<float> discounts_;  // of the squared distances to each slot
  PointArray seen_;               // the centres at the last pass
  std::vector<Centre> centres_;
  std::vector<Group> groups_;
  Buffer<float> bounds_;
  bool has_bounds_ = false;
  std::vector<Scratch> scratch_;
  Moves moves_;
  std::vector<std::vector<Doubt>> doubts_;
};

}  // namespace fastmva::partitioning
