// Ward's linkage of observations runs on summaries, so these folds have nothing to finish.
#include "hierarchy/linkage/fold.h"
#include "hierarchy/linkage/strip.h"

namespace fastmva {

namespace {

struct Workspace {
  Strip strip;
  Tile tile;
  std::vector<double> entries;
};

double cycles_per_entry(const Source& leaves, const Groups& groups) {
  const double mean_size = double(leaves.size()) / groups.count();
  return (leaves.cycles() + 1) * mean_size * mean_size;
}

}  // namespace

// Groups of groups are flattened, so that an entry is always one fold away from the observations.
std::unique_ptr<GroupedSource> GroupedSource::of(const Source& source, const Groups& groups,
                                                 Method method, Team& team) {
  const auto* grouped = dynamic_cast<const GroupedSource*>(&source);
  std::vector<Index> order;
  Groups flat;
  for (Index group = 0; group < groups.count(); ++group) {
    for (const Index& unit : groups.of(group))
      for (const Index leaf : grouped ? grouped->groups_.of(unit) : Items(&unit, 1)) {
        order.push_back(leaf);
        flat.labels.push_back(static_cast<std::int32_t>(group));
        flat.weights.push_back(groups.weights[unit] *
                               (grouped ? grouped->groups_.weights[leaf] : 1));
      }
    flat.starts.push_back(order.size());
  }
  flat.members = index_range(0, order.size());
  flat.weights.resize(order.size() + kLanes);
  auto leaves = (grouped ? *grouped->leaves_ : source).subset(order, team);
  return std::unique_ptr<GroupedSource>(
      new GroupedSource(std::move(leaves), std::move(flat), method, team));
}

GroupedSource::GroupedSource(std::unique_ptr<Source> leaves, Groups groups, Method method,
                             Team& team)
    : Source({groups.count(), 256, cycles_per_entry(*leaves, groups), true}),
      leaves_(std::move(leaves)),
      groups_(std::move(groups)),
      method_(method),
      team_(team) {}

void GroupedSource::read(Items rows, Index left, Index right, Tile& tile) const {
  fold(rows, left, right, tile, Precision::kExact);
}

void GroupedSource::screen(Items rows, Index left, Index right, Tile& tile) const {
  fold(rows, left, right, tile, Precision::kScreen);
}

void GroupedSource::fold(Items rows, Index left, Index right, Tile& tile,
                         Precision precision) const {
  Strip& strip = tile.workspace<Workspace>().strip;
  strip.reset(rows.size(), left, right);
  with_fold(method_, [&](auto fold) {
    strip.add<decltype(fold)>(*leaves_, groups_, rows, groups_.starts[left], groups_.starts[right],
                              precision, team_);
  });
  tile.make_room(round_up(rows.size(), kLanes), left, right);
  for (Index r = 0; r < rows.size(); r += kLanes)
    for (Index group = left; group < right; group += kLanes) {
      Vec square[kLanes];
      strip.load_square(r, group, square);
      FASTMVA_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) store(tile.own_row(r + lane) + group, square[lane]);
    }
}

void GroupedSource::read_pairs(Items a, Items b, double* out, Tile& tile) const {
  Workspace& work = tile.workspace<Workspace>();
  team_.checkpoint();
  for (Index k = 0; k < a.size(); ++k) {
    const Items others = groups_.of(b[k]);
    work.entries.resize(others.size());
    out[k] = with_fold(method_, [&](auto fold) {
      double total = 0;
      for (const Index u : groups_.of(a[k])) {
        if (others.size() > 256) team_.checkpoint();
        leaves_->read_row(u, others, work.entries.data(), work.tile);
        for (Index v = 0; v < others.size(); ++v)
          total = fold.combine(
              total, fold.weigh(groups_.weights[u], groups_.weights[others[v]], work.entries[v]));
      }
      return total;
    });
  }
}

void GroupedSource::read_row(Index item, Items others, double* out, Tile& tile) const {
  for (Index k = 0; k < others.size();) {
    const Index left = others[k], right = min(others.back() + 1, left + width());
    read({&item, 1}, left, right, tile);
    for (; k < others.size() && others[k] < right; ++k) out[k] = tile.row(0)[others[k]];
  }
}

}  // namespace fastmva
