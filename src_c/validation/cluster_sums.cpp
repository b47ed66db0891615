// A strip's sums have three parts: from the items before it, within it, and after it.
//
// The first part is made of entries that earlier strips have already read. If there is room, they
// leave it in a ledger, taking turns in order; if not, the strip reads those entries again.
#include "validation/cluster_sums.h"

#include "distance/entry_check.h"

namespace fastmva::validation {

PooledClusters::PooledClusters(Partitions partitions, Index items)
    : partitions_(partitions), items_(items), firsts_{0} {
  for (Index partition = 0; partition < partitions.count; ++partition) {
    const Items labels(partitions.labels + partition * items, items);
    const auto [lowest, highest] = std::minmax_element(labels.begin(), labels.end());
    if (*lowest < 0 || *highest >= items) throw std::invalid_argument("A label is out of range.");
    sizes_.resize(count() + *highest + 1);
    for (Index item = 0; item < items; ++item) ++sizes_[of(partition, item)];
    firsts_.push_back(count());
  }
}

namespace {

// Past this, a ledger no longer stays in the cache, and costs more than it saves.
constexpr double kLargestLedger = 256e6;

// How far along its rows a strip has written to the ledger.
struct alignas(64) Turn {
  std::atomic<Index> column{0};
};

class Sweep {
 public:
  Sweep(const Source& source, Team& team, const PooledClusters& clusters, double spare_bytes)
      : source_(source),
        team_(team),
        clusters_(clusters),
        items_(index_range(0, source.size())),
        strips_(divide_up(source.size(), kStrip)),
        per_strip_(clusters.count() * kStrip),
        has_ledger_(8.0 * strips_ * per_strip_ <= min(spare_bytes, kLargestLedger)),
        ledger_(has_ledger_ ? strips_ * per_strip_ : 0),
        turns_(strips_) {
    std::fill_n(ledger_.data(), ledger_.size(), 0);
  }

  void run(const UseSums& use) {
    PerWorker<Tile> tiles(team_);
    PerWorker<Buffer<double>> own_sums(team_);
    team_.run(strips_, source_.cycles_per_sweep(), [&](Index strip, int worker) {
      const Index first = strip * kStrip, last = min(source_.size(), first + kStrip);
      double* sums =
          has_ledger_ ? &ledger_[strip * per_strip_] : own_sums[worker].reserve(per_strip_);
      if (!has_ledger_) add_before(first, last, sums, tiles[worker]);
      add_rest(strip, sums, tiles[worker]);
      if (!std::all_of(sums, sums + per_strip_, [](double sum) { return sum < kInfinity; }))
        throw InvalidEntry();
      use(first, last, sums);
    });
  }

 private:
  Items items(Index first, Index last) const { return Items(items_).slice(first, last); }

  void await_turn(Index strip, Index column) {
    if (strip > 0) team_.wait_until([&] { return turns_[strip - 1].column >= column; });
  }

  void add_before(Index first, Index last, double* sums, Tile& tile) const {
    std::fill_n(sums, per_strip_, 0);
    for (Index top = 0; top < first; top += Tile::kMaxRows) {
      const Items rows = items(top, min(first, top + Tile::kMaxRows));
      source_.read(rows, first, last, tile);
      add_rows(rows, tile, first, last, sums);
      team_.checkpoint();
    }
  }

  void add_within(Index first, Index last, const Tile& tile, double* sums) const {
    EntryCheck check;
    for (Index i = first; i < last; ++i) {
      const double* row = tile.row(i - first);
      check.add(row + i + 1, last - i - 1);
      for (Index p = 0; p < clusters_.partitions(); ++p)
        for (Index j = i + 1; j < last; ++j) {
          sums[clusters_.of(p, i) * kStrip + j - first] += row[j];
          sums[clusters_.of(p, j) * kStrip + i - first] += row[j];
        }
    }
    check.verdict();
  }

  // A tile is read before any turn is awaited, so that only the additions go in order.
  void add_rest(Index strip, double* sums, Tile& tile) {
    const Index first = strip * kStrip, size = source_.size();
    const Items rows = items(first, min(size, first + kStrip));
    for (Index left = first; left < size; left += source_.width()) {
      const Index right = min(size, left + source_.width());
      source_.read(rows, left, right, tile);
      for (Index from = left; from < right; from += kStrip) {
        const Index to = min(right, from + kStrip);
        if (has_ledger_) await_turn(strip, to);
        if (from == first) {
          add_within(from, to, tile, sums);
          continue;
        }
        add_columns(tile, from, to, sums);
        if (!has_ledger_) continue;
        add_rows(rows, tile, from, to, &ledger_[from / kStrip * per_strip_]);
        turns_[strip].column.store(to, std::memory_order_release);
      }
      team_.checkpoint();
    }
  }

  // Adds each row of the tile to its clusters' sums for the strip [from, to).
  void add_rows(Items rows, const Tile& tile, Index from, Index to, double* sums) const {
    for (Index p = 0; p < clusters_.partitions(); ++p)
      for (Index r = 0; r < rows.size(); ++r) {
        double* sum = sums + clusters_.of(p, rows[r]) * kStrip;
        const double* row = tile.row(r) + from;
        if (to - from == kStrip) {
          add_strip(row, sum);
        } else {
          for (Index k = 0; k < to - from; ++k) sum[k] += row[k];
        }
      }
  }

  // Adds each of the columns [from, to) to its clusters' sums for the tile's rows.
  void add_columns(const Tile& tile, Index from, Index to, double* sums) const {
    EntryCheck check;
    for (Index j = from; j < to; j += kLanes) {
      alignas(64) double columns[kLanes][kStrip];
      for (Index top = 0; top < kStrip; top += kLanes) {
        Vec square[kLanes];
        FASTMVA_UNROLL
        for (int lane = 0; lane < kLanes; ++lane)
          check.add(square[lane] = load_first(tile.row(top + lane) + j, to - j));
        transpose(square);
        FASTMVA_UNROLL
        for (int lane = 0; lane < kLanes; ++lane) store(columns[lane] + top, square[lane]);
      }
      for (Index p = 0; p < clusters_.partitions(); ++p)
        for (Index lane = 0; lane < min<Index>(kLanes, to - j); ++lane)
          add_strip(columns[lane], sums + clusters_.of(p, j + lane) * kStrip);
    }
    check.verdict();
  }

  FASTMVA_INLINE static void add_strip(const double* terms, double* sums) {
    FASTMVA_UNROLL
    for (Index k = 0; k < kStrip; k += kLanes) store(sums + k, load(sums + k) + load(terms + k));
  }

  const Source& source_;
  Team& team_;
  const PooledClusters& clusters_;
  const std::vector<Index> items_;
  const Index strips_, per_strip_;
  const bool has_ledger_;
  Buffer<double> ledger_;
  std::vector<Turn> turns_;
};

}  // namespace

void sum_by_cluster(const Source& source, Team& team, const PooledClusters& clusters,
                    double spare_bytes, const UseSums& use) {
  Sweep(source, team, clusters, spare_bytes).run(use);
}

}  // namespace fastmva::validation
