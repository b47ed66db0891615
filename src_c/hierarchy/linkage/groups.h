// Units joined into groups, and the distance between two groups as a fold of their units' entries.
#pragma once

#include "distance/source.h"
#include "hierarchy/duplicates.h"
#include "hierarchy/linkage/rule.h"

namespace fastmva {

// Each linkage but flexible is finish(combine over u in A, v in B of weigh(w_u, w_v, d_uv)).

// Average and weighted. A unit's weight is its share of its group.
struct MeanFold {
  template <class V>
  static V weigh(double a, V b, V entry) {
    return a * b * entry;
  }
  template <class V>
  static V combine(V a, V b) {
    return a + b;
  }
  template <class V>
  static V finish(V total, V, V, V, V) {
    return total;
  }
};

// Complete.
struct LargestFold : MeanFold {
  template <class V>
  static V weigh(double, V, V entry) {
    return entry;
  }
  template <class V>
  static V combine(V a, V b) {
    return max(a, b);
  }
};

// Ward's update unrolled, on squares. A unit's weight is its size, and a group's spread is the sum
// of the heights inside it.
struct WardFold : MeanFold {
  template <class V>
  static V weigh(double a, V b, V entry) {
    return (a + b) * entry;
  }
  template <class V>
  static V finish(V total, V size_a, V spread_a, V size_b, V spread_b) {
    return (total - size_b * spread_a - size_a * spread_b) / (size_a + size_b);
  }
};

// Centroid and median, on squares. A group's spread is its scatter about its centre.
struct CentreFold : MeanFold {
  template <class V>
  static V finish(V total, V, V spread_a, V, V spread_b) {
    return total - spread_a - spread_b;
  }
};

template <class Use>
auto with_fold(Method method, Use use) {
  if (!is_reducible(method)) return use(CentreFold{});
  if (method == Method::kComplete) return use(LargestFold{});
  if (method == Method::kWard) return use(WardFold{});
  return use(MeanFold{});
}

// Groups in the order of their first members.
struct Groups {
  std::vector<Index> starts{0}, members;  // each group's members ascend
  // By unit and by group, padded for vectors. A unit that is in no group has the label `count()`.
  std::vector<std::int32_t> labels;
  std::vector<double> weights, sizes, spreads;

  Index count() const { return starts.size() - 1; }
  Items of(Index group) const { return Items(members).slice(starts[group], starts[group + 1]); }
};

// Each group is one unit from here on.
void become_groups(Units& units, const Groups& groups);

// Groups as they form. Each is named by one of its units.
class Grouping {
 public:
  static constexpr Index kMaxMembers = 24;

  Grouping(const Source& source, const std::vector<double>& sizes, Method method);

  double distance(Index a, Index b, Tile& workspace) const;
  double cycles() const { return 300 + 8 * source_.cycles_in_row(); }
  void merge(Index a, Index b, double height);

  double spread(Index group) const { return groups_[group].spread; }
  double share(Index unit, Index group) const {
    return members_[unit].weight / unit_of_weight(group);
  }
  template <class Visit>
  void for_each_member(Index group, Visit visit) const {
    for (Index unit = group; unit != kNone; unit = members_[unit].next) visit(unit);
  }

  // Leaves out the groups that are finished.
  Groups finish(const std::vector<bool>& is_finished) const;

 private:
  struct Group {
    double size, spread = 0;
    Index last;  // its members run from its own unit to this; kNone once it is part of another
  };
  struct Member {
    double weight;
    Index next;
  };

  // What turns the weights of a group's members into those of its fold.
  double unit_of_weight(Index group) const {
    return method_ == Method::kAverage || method_ == Method::kCentroid ? groups_[group].size : 1;
  }
  bool halves_weights() const { return method_ == Method::kWeighted || method_ == Method::kMedian; }

  const Source& source_;
  const Method method_;
  std::vector<Group> groups_;
  std::vector<Member> members_;
};

}  // namespace fastmva
