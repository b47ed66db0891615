#include "hierarchy/trees/cophenetic.h"

#include "distance/entry_check.h"

namespace fastmva::trees {

namespace {

constexpr Index kBlock = Tile::kMaxRows;

// With smaller children first, a leaf is on the left of at most log2(n) of its ancestors.
Tree read_light_first(const LinkageMatrix& matrix) {
  Tree tree(matrix);
  tree.put_smaller_children_first();
  return tree;
}

// Calls use(leaf, heights, block, worker) for each leaf, heights[j] being where it meets leaf j.
// Leaves go in the tree's order, so from one to the next only the heights under their merge change.
template <class Use>
void for_each_row(const Tree& tree, const LeafOrder& order, Team& team, Use use) {
  PerWorker<Buffer<double>> rows(team);
  const Items leaves = order.leaves();
  const auto run_block = [&](Index first, Index last, int worker) {
    double* heights = rows[worker].reserve(tree.leaves());
    for (Index position = first; position < last; ++position) {
      Index node = position == first ? tree.root() : order.merge_after(position - 1);
      while (!tree.is_leaf(node)) {
        const bool goes_left = order.range(tree.left(node)).holds(position);
        const Range other = order.range(goes_left ? tree.right(node) : tree.left(node));
        const double height = tree.height(node);
        for (const Index leaf : leaves.slice(other.from, other.to)) heights[leaf] = height;
        node = goes_left ? tree.left(node) : tree.right(node);
      }
      use(node, heights, first / kBlock, worker);
    }
  };
  team.set_progress(0, 1);
  team.run_ranges(tree.leaves(), kBlock, 2.0 * pairs_among(tree.leaves()), run_block);
}

// Centres values and brings them near 1, so that their squares keep their digits and their range.
struct Standardize {
  double centre, scale;

  Standardize(double centre, double largest)
      : centre(centre),
        scale(largest > 0 ? std::ldexp(1.0, -max(std::ilogb(largest), -1000)) : 1) {}

  template <class V>
  V operator()(V value) const {
    return (value - centre) * scale;
  }
};

// Calls use(height, pairs that meet there) for each merge.
template <class Use>
void for_each_merge(const Tree& tree, Use use) {
  for (Index node = tree.leaves(); node < tree.nodes(); ++node)
    use(tree.height(node), double(tree.size(tree.left(node))) * tree.size(tree.right(node)));
}

// Centred on the mean over all pairs, to rounding.
Standardize standardize_heights(const Tree& tree) {
  double largest = 0, sum = 0;
  for_each_merge(tree, [&](double height, double) { largest = max(largest, height); });
  Standardize standard(largest, largest);
  for_each_merge(tree, [&](double height, double pairs) { sum += pairs * standard(height); });
  standard.centre += sum / pairs_among(tree.leaves()) / standard.scale;
  return standard;
}

// Centred on the median of one row, which is within 2 sqrt(n) deviations of the mean of them all.
Standardize standardize_entries(const Source& source, double fallback_scale) {
  std::vector<double> row(source.size() - 1);
  Tile tile;
  source.read_row(0, index_range(1, source.size()), row.data(), tile);
  EntryCheck check;
  check.add(row.data(), row.size());
  const double largest = check.verdict();
  std::nth_element(row.begin(), row.begin() + row.size() / 2, row.end());
  return {row[row.size() / 2], largest > 0 ? largest : 1 / fallback_scale};
}

// Sums over standardised pairs of an entry d and a height h.
struct Moments {
  Vec d{}, dd{}, dh{};
  EntryCheck check;

  // height_at(k) gives the standardised heights from k on.
  template <class HeightAt>
  void add(const double* entries, Index from, Index to, Standardize standard, HeightAt height_at) {
    Moments run;
    run.check = check;
    for (Index k = from; k < to; k += kLanes) {
      const Vec entry = load_first(entries + k, to - k, standard.centre), value = standard(entry);
      run.check.add(entry);
      run.d += value;
      run.dd = multiply_add(value, value, run.dd);
      run.dh = multiply_add(value, height_at(k), run.dh);
    }
    d += run.d, dd += run.dd, dh += run.dh, check = run.check;
  }
};

// Pearson's correlation over all pairs.
class Correlation {
 public:
  Correlation(const Tree& tree, const Source& source)
      : tree_(tree),
        order_(tree),
        source_(source),
        height_(standardize_heights(tree)),
        entry_(standardize_entries(source, height_.scale)),
        blocks_(divide_up(tree.leaves(), kBlock)) {}

  double compute(Team& team) {
    source_.is_computed() ? add_in_leaf_order(team) : add_row_by_row(team);
    double d = 0, dd = 0, dh = 0, h = 0, hh = 0;
    for (const Moments& block : blocks_) {
      block.check.verdict();
      d += sum_of(block.d), dd += sum_of(block.dd), dh += sum_of(block.dh);
    }
    if (!(dd < kInfinity)) throw InvalidEntry();
    for_each_merge(tree_, [&](double height, double pairs) {
      h += pairs * height_(height), hh += pairs * height_(height) * height_(height);
    });
    const double pairs = pairs_among(tree_.leaves());
    const double spread = std::sqrt(dd - d * d / pairs) * std::sqrt(hh - h * h / pairs);
    return spread > 0 ? std::clamp((dh - d * h / pairs) / spread, -1.0, 1.0) : kNaN;
  }

 private:
  // A stored row is as cheap to read alone as in a tile.
  void add_row_by_row(Team& team) {
    const Index size = source_.size();
    PerWorker<Tile> tiles(team);
    for_each_row(tree_, order_, team, [&](Index i, const double* heights, Index block, int worker) {
      for_each_tile(source_, {&i, 1}, tiles[worker], [&](Items, Index left, Index right) {
        const auto height_at = [=, standard = height_](Index k) {
          return standard(load_first(heights + k, size - k, standard.centre));
        };
        blocks_[block].add(tiles[worker].row(0), max(left, i + 1), right, entry_, height_at);
      });
    });
  }

  // Computed items can be put in the tree's order, in which a row is a few runs of one height.
  void add_in_leaf_order(Team& team) {
    const auto ordered = source_.subset(order_.leaves(), team);
    std::vector<Index> run_starts = index_range(1, source_.size() + 1);
    team.set_progress(0, 1);
    for_each_run(*ordered, team, [&](Index i, Index from, Index to, const double* row, int) {
      while (from < to) {
        const Index merge = order_.merge_after(run_starts[i] - 1), end = order_.range(merge).to;
        const Vec height = splat(height_(tree_.height(merge)));
        blocks_[i / kBlock].add(row, from, min(end, to), entry_, [=](Index) { return height; });
        if (end <= to) run_starts[i] = end;
        from = end;
      }
    });
  }

  const Tree& tree_;
  const LeafOrder order_;
  const Source& source_;
  const Standardize height_, entry_;
  std::vector<Moments> blocks_;
};

}  // namespace

void cophenet(const Host& host, const LinkageMatrix& matrix, double* condensed) {
  const Tree tree = read_light_first(matrix);
  const Index size = tree.leaves();
  Team team(host, 2.0 * pairs_among(size));
  for_each_row(tree, LeafOrder(tree), team, [&](Index i, const double* heights, Index, int) {
    std::copy(heights + i + 1, heights + size, condensed + (condensed_row(size, i) + i + 1));
  });
}

double cophenetic_correlation(const Host& host, const SourceSpec& spec,
                              const LinkageMatrix& matrix) {
  const Tree tree = read_light_first(matrix);
  if (tree.leaves() < 3) return kNaN;
  Team team(host, cycles_per_sweep(spec));
  return Correlation(tree, *make_source(spec, team)).compute(team);
}

}  // namespace fastmva::trees
