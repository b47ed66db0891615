#include "distance/square.h"

#include "distance/source.h"

namespace fastmva {

namespace {

// Columns are walked in blocks of this many, so that each cache line is fetched once.
constexpr Index kBlock = 64;

// Eight values from column i on, of each of the first eight `rows`, become eight rows at `out`.
// The next eight rows, and the next lines of the output, are sent for.
FASTMVA_INLINE void mirror(const std::uint64_t* const* rows, Index i, std::uint64_t* out,
                           Index stride) {
  for (int k = 0; k < 8; ++k) prefetch_far(rows[8 + k] + i), prefetch_far(out + k * stride + 16);
  for (int top = 0; top < 8; top += kLanes)
    for (int left = 0; left < 8; left += kLanes) {
      Vec square[kLanes];
      FASTMVA_UNROLL
      for (int k = 0; k < kLanes; ++k) square[k] = bit_cast<Vec>(load(rows[left + k] + i + top));
      transpose(square);
      FASTMVA_UNROLL
      for (int k = 0; k < kLanes; ++k)
        store(out + (top + k) * stride + left, bit_cast<Vector<std::uint64_t>>(square[k]));
    }
}

template <class T>
void expand_as(Team& team, const void* from, Index size, void* to) {
  const T* condensed = static_cast<const T*>(from);
  T* square = static_cast<T*>(to);
  constexpr Index kBand = 256, kLine = 64 / sizeof(T);
  team.run_ranges(size, kBand, 2.0 * size * size, [&](Index first, Index last, int) {
    for (Index i = first; i < last; ++i) {
      square[i * size + i] = 0;
      const T* row = condensed + (condensed_row(size, i) + i + 1);
      std::copy_n(row, size - i - 1, square + i * size + i + 1);
    }
    for (Index left = 0; left < last; left += kLine) {
      const T* above[2 * kLine];  // the rows for these columns, and for the next
      for (Index k = 0; k < 2 * kLine; ++k)
        above[k] = condensed + condensed_row(size, min(left + k, size - 1));
      for (Index i = max(first, left); i < last; ++i) {
        if constexpr (sizeof(T) == sizeof(double))
          for (; i >= left + kLine && i + kLine <= last; i += kLine)
            mirror(above, i, square + i * size + left, size);
        if (i == last) break;
        prefetch_far(above[kLine + i % kLine] + i);
        T* out = square + i * size + left;
        if (i - left < kLine) {
          for (Index k = 0; k < i - left; ++k) out[k] = above[k][i];
        } else {
          prefetch_far(out + 2 * kLine);
          for (Index k = 0; k < kLine; ++k) out[k] = above[k][i];
        }
      }
    }
  });
}

// A SquareSurvey in lanes.
struct Findings {
  Vec smallest{}, largest_above{}, largest_below{}, asymmetry{};
  IntVec missing_above{}, missing_below{}, missing_both{};

  void add(Vec above, Vec below) {
    smallest = min(above, min(below, smallest));
    largest_above = max(abs(above), largest_above);
    largest_below = max(abs(below), largest_below);
    asymmetry = max(abs(above - below), asymmetry);
    missing_above -= above != above;
    missing_below -= below != below;
    missing_both -= (above != above) & (below != below);
  }

  void report(SquareSurvey& total) const {
    total.smallest = min(total.smallest, min_of(smallest));
    total.largest_above = max(total.largest_above, max_of(largest_above));
    total.largest_below = max(total.largest_below, max_of(largest_below));
    total.asymmetry = max(total.asymmetry, max_of(asymmetry));
    total.missing_above += sum_of(missing_above);
    total.missing_below += sum_of(missing_below);
    total.missing_both += sum_of(missing_both);
  }
};

template <class T>
SquareSurvey survey_as(Team& team, const T* square, Index size) {
  PerWorker<Findings> findings(team);
  team.run_ranges(size, kBlock, 2.0 * size * size, [&](Index first, Index last, int worker) {
    Findings found = findings[worker];
    double above[kBlock], below[kBlock];
    for (Index left = first; left < size; left += kBlock)
      for (Index i = first; i < last; ++i) {
        const Index from = max(left, i + 1), count = min(size, left + kBlock) - from;
        for (Index k = 0; k < count; ++k)
          above[k] = square[i * size + from + k], below[k] = square[(from + k) * size + i];
        for (Index k = 0; k < count; k += kLanes)
          found.add(load_first(above + k, count - k), load_first(below + k, count - k));
      }
    findings[worker] = found;
  });
  SquareSurvey total{};
  for (int worker = 0; worker < findings.size(); ++worker) findings[worker].report(total);
  return total;
}

}  // namespace

void condense(const Host& host, const void* square, Index size, int bytes, void* condensed) {
  const double cycles = 0.1 * bytes * size * size;
  Team(host, cycles).run_ranges(size, kBlock, cycles, [&](Index first, Index last, int) {
    for (Index i = first; i < last; ++i)
      std::copy_n(static_cast<const char*>(square) + (i * size + i + 1) * bytes,
                  (size - i - 1) * bytes,
                  static_cast<char*>(condensed) + (condensed_row(size, i) + i + 1) * bytes);
  });
}

void expand(const Host& host, const void* condensed, Index size, int bytes, void* square) {
  Team team(host, 2.0 * size * size);
  if (bytes == 1) expand_as<std::uint8_t>(team, condensed, size, square);
  if (bytes == 2) expand_as<std::uint16_t>(team, condensed, size, square);
  if (bytes == 4) expand_as<std::uint32_t>(team, condensed, size, square);
  if (bytes == 8) expand_as<std::uint64_t>(team, condensed, size, square);
}

SquareSurvey survey(const Host& host, const Matrix& square) {
  Team team(host, 2.0 * square.size * square.size);
  if (square.is_float32) return survey_as(team, static_cast<float*>(square.values), square.size);
  return survey_as(team, static_cast<double*>(square.values), square.size);
}

}  // namespace fastmva
