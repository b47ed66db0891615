#include "partition/mixtures/sums.h"

namespace fastmva::mixtures {

namespace {

// A strip is this many columns of a chunk; a pair of strips makes a register tile of products.
constexpr int kStripColumns = kRegisters == 32 ? 4 : 3;
constexpr Index kStripStep = kStripColumns * kLanes;
constexpr Index kStripSize = (kChunkPanels + 1) * kStripStep;

double sum_memberships(const Chunk& chunk, const double* memberships) {
  Vec sum{};
  for (Index panel = 0; panel < chunk.panels(); ++panel) sum += load(memberships + panel * kLanes);
  return sum_of(sum);
}

// Adds to the sums of `Count` columns from `left` on, and to those of their squares.
template <int Count, bool WithSquares>
void add_columns(const Chunk& chunk, const double* memberships, const double* centre, Index left,
                 double* sums) {
  Vec firsts[Count] = {}, seconds[Count] = {};
  for (Index panel = 0; panel < chunk.panels(); ++panel) {
    const Vec membership = load(memberships + panel * kLanes);
    FASTMVA_UNROLL
    for (int j = 0; j < Count; ++j) {
      const Vec centred = chunk.column(panel, left + j) - centre[left + j];
      const Vec weighted = membership * centred;
      firsts[j] += weighted;
      if (WithSquares) seconds[j] = multiply_add(weighted, centred, seconds[j]);
    }
  }
  FASTMVA_UNROLL
  for (int j = 0; j < Count; ++j) {
    sums[left + j] += sum_of(firsts[j]);
    if (WithSquares) sums[chunk.d + left + j] += sum_of(seconds[j]);
  }
}

template <bool WithSquares>
void add_each_column(const Chunk& chunk, const double* memberships, const double* centre,
                     double* sums) {
  sums[0] += sum_memberships(chunk, memberships);
  Index left = 0;
  for (; left + 4 <= chunk.d; left += 4)
    add_columns<4, WithSquares>(chunk, memberships, centre, left, sums + 1);
  for (; left + 2 <= chunk.d; left += 2)
    add_columns<2, WithSquares>(chunk, memberships, centre, left, sums + 1);
  if (left < chunk.d) add_columns<1, WithSquares>(chunk, memberships, centre, left, sums + 1);
}

// Writes y times the root of the membership, for the panels that have members. Returns their count.
Index fill_strips(const Chunk chunk, const double* memberships, const double* centre,
                  double* strips) {
  Index kept[kChunkPanels], count = 0;
  for (Index panel = 0; panel < chunk.panels(); ++panel) {
    kept[count] = panel;
    count += lanes_below(Vec{}, load(memberships + panel * kLanes)) != 0;
  }
  for (Index at = 0; at < count; ++at)
    store(strips + at * kStripStep, sqrt(load(memberships + kept[at] * kLanes)));
  for (Index j = 0; j + 1 < round_up(chunk.d + 1, kStripColumns); ++j) {
    double* const to =
        strips + (j + 1) / kStripColumns * kStripSize + (j + 1) % kStripColumns * kLanes;
    // The last column is repeated to fill its strip.
    const Index column = min(j, chunk.d - 1);
    const Vec middle = splat(centre[column]);
    for (Index at = 0; at < count; ++at) {
      const Vec root = load(strips + at * kStripStep);
      store(to + at * kStripStep, root * (chunk.column(kept[at], column) - middle));
    }
  }
  return count;
}

template <bool OnDiagonal>
void add_tile(const double* down, const double* across, Index panels, double* sums, Index stride) {
  Vec tile[kStripColumns][kStripColumns] = {};
  for (Index at = 0; at < panels * kStripStep; at += kStripStep) {
    FASTMVA_UNROLL
    for (int i = 0; i < kStripColumns; ++i) {
      FASTMVA_UNROLL
      for (int j = 0; j < kStripColumns; ++j)
        if (!OnDiagonal || j >= i)
          tile[i][j] =
              multiply_add(load(down + at + i * kLanes),
                           load((OnDiagonal ? down : across) + at + j * kLanes), tile[i][j]);
    }
  }
  FASTMVA_UNROLL
  for (int i = 0; i < kStripColumns; ++i) {
    FASTMVA_UNROLL
    for (int j = 0; j < kStripColumns; ++j)
      if (!OnDiagonal || j >= i) sums[i * stride + j] += sum_of(tile[i][j]);
  }
}

void add_products(const double* strips, Index panels, double* sums, Index stride) {
  const auto strip = [&](Index column) { return strips + column / kStripColumns * kStripSize; };
  for (Index i = 0; i < stride && panels > 0; i += kStripColumns) {
    add_tile<true>(strip(i), strip(i), panels, sums + i * stride + i, stride);
    for (Index j = i + kStripColumns; j < stride; j += kStripColumns)
      add_tile<false>(strip(i), strip(j), panels, sums + i * stride + j, stride);
  }
}

}  // namespace

Sums::Sums(const Stack& centres, Products products)
    : centres_(centres),
      products_(products),
      stride_(round_up(centres.width + 1, kStripColumns)),
      sums_(centres.count, products == Products::kAll ? stride_ * stride_ : 2 * stride_) {}

Index Sums::room() const {
  return products_ == Products::kAll ? stride_ / kStripColumns * kStripSize : 0;
}

void Sums::add(const Chunk& chunk, Scores memberships, double* room, const Fitters& crew) {
  for (Index g = 0; g < sums_.count; ++g) {
    crew.checkpoint(double(sums_.values.size()) * kChunkPanels);
    if (products_ == Products::kAll) {
      const Index panels = fill_strips(chunk, memberships.of(g), centres_[g], room);
      add_products(room, panels, sums_[g], stride_);
    } else if (products_ == Products::kSquares) {
      add_each_column<true>(chunk, memberships.of(g), centres_[g], sums_[g]);
    } else {
      add_each_column<false>(chunk, memberships.of(g), centres_[g], sums_[g]);
    }
  }
}

void Sums::add(const Sums& other) {
  add_multiple(sums_[0], 1, other.sums_[0], sums_.values.size());
}

Moments Sums::moments() const {
  const Index k = centres_.count, d = centres_.width;
  const Form form{d, products_ != Products::kAll};
  Moments moments{Values(k), centres_, Stack(k, products_ == Products::kNone ? 0 : form.width())};
  for (Index g = 0; g < k; ++g) {
    const double size = moments.sizes[g] = sums_[g][0];
    const double* const firsts = sums_[g] + 1;
    double* const scatter = moments.scatters[g];
    for (Index i = 0; i < d && size > 0; ++i) {
      const double shift = firsts[i] / size;
      moments.means[g][i] += shift;
      if (products_ == Products::kSquares) scatter[i] = firsts[d + i] - shift * firsts[i];
      for (Index j = i; j < d && products_ == Products::kAll; ++j)
        scatter[i * d + j] = scatter[j * d + i] = firsts[(i + 1) * stride_ + j] - shift * firsts[j];
    }
  }
  return moments;
}

}  // namespace fastmva::mixtures
