#include "distance/row_forms.h"

#include "distance/real_metrics.h"

namespace fastmva {

namespace {

using Word = std::uint64_t;

// Blocks of rows hold about this many cells.
constexpr Index kBlockCells = 1 << 15;

Index rows_per_block(Index columns) { return round_up(kBlockCells / (columns + 1) + 1, kLanes); }

// ---- Bits. ----

// Writes word_at(k) for each word of a row, and then the number of bits set.
template <class WordAt>
FASTMVA_INLINE void write_bits(Index words, double* out, WordAt word_at) {
  Index count = 0;
  for (Index k = 0; k < words; ++k) {
    const Word word = word_at(k);
    std::memcpy(out + k, &word, sizeof word);
    count += popcount(word);
  }
  out[words] = double(count);
}

void bits_of_values(const double* row, Index columns, double* out) {
  write_bits(divide_up(columns, 64), out, [&](Index word) {
    Word bits = 0;
    for (Index k = 64 * word; k < min(columns, 64 * word + 64); k += kLanes)
      bits |= Word{lanes_below(Vec{}, abs(load_first(row + k, columns - k)))} << k % 64;
    return bits;
  });
}

// At most 8 of the `available` bytes. Reading on towards the table's `end` is quicker than a loop.
Word load_bytes(const unsigned char* from, Index available, const unsigned char* end) {
  Word bytes = 0;
  end - from >= 8 ? std::memcpy(&bytes, from, 8) : std::memcpy(&bytes, from, end - from);
  return available >= 8 ? bytes : bytes & ((Word{1} << 8 * available) - 1);  // little-endian
}

// The order of the bits in a word does not matter, as long as all rows share it.
FASTMVA_INLINE void bits_of_flags(const unsigned char* row, Index columns, const unsigned char* end,
                                  double* out) {
  const auto eight_from = [&](Index k) {
    constexpr Word kLowBits = 0x7f7f7f7f7f7f7f7f;
    const Word flags = load_bytes(row + k, columns - k, end);
    return (((flags & kLowBits) + kLowBits) | flags) & ~kLowBits;
  };
  if (columns <= 8) return write_bits(1, out, eight_from);
  write_bits(divide_up(columns, 64), out, [&](Index word) {
    Word bits = 0;
    for (Index k = 64 * word; k < min(columns, 64 * word + 64); k += 8)
      bits = bits >> 1 | eight_from(k);
    return bits;
  });
}

// ---- Real values. Lanes run across the rows of a panel. ----

class Panel {
 public:
  Panel(double* cells, Index columns) : cells_(cells), columns_(columns) {}

  // Returns a bit for each row that could take the form; the others become NaN.
  unsigned transform(const RowTransform& how) {
    Vec size = how.form == RowForm::kUnit && !how.weights ? squared_length() : Vec{};
    if ((lanes_below(splat(0x1p-600), size) & lanes_below(size, splat(0x1p600))) !=
        (1u << kLanes) - 1)
      size = rescaled_size(how);
    if (how.form == RowForm::kUnit || how.form == RowForm::kCentred)
      size = sqrt(size / how.squared_length);
    const Vec divisor = select((size > 0.0) & (size < kInfinity), size, splat(kNaN));
    map([&, reciprocal = 1.0 / divisor](Vec x, Index) { return divide(x, divisor, reciprocal); });
    if (how.form == RowForm::kRootShares) map([](Vec x, Index) { return sqrt(x); });
    if (how.form == RowForm::kEntropy)
      store(cells_ + columns_ * kLanes,
            fold([](Vec sum, Vec x, Index) { return multiply_add(x, log2(x), sum); }));
    return lanes_below(Vec{}, divisor);
  }

 private:
  // An exact scaling keeps sums and squares in range.
  Vec rescaled_size(const RowTransform& how) {
    const Vec scale = unit_scale(fold([](Vec most, Vec x, Index) { return max(most, abs(x)); }));
    map([&](Vec x, Index) { return x * scale; });
    if (how.form == RowForm::kCentred) centre(how.weights);
    if (how.weights) map([&](Vec x, Index k) { return x * std::sqrt(how.weights[k]); });
    return how.form == RowForm::kUnit || how.form == RowForm::kCentred ? squared_length() : total();
  }

  // Values are first taken from one of their own, so that a constant row is exactly 0.
  void centre(const double* weights) {
    const Vec origin = load(cells_);
    const Vec sum = fold(
        [&](Vec sum, Vec x, Index k) { return sum + (weights ? weights[k] : 1) * (x - origin); });
    const Vec mean = sum / Columns{columns_, weights}.total_weight();
    map([&](Vec x, Index) { return x - origin - mean; });
  }

  Vec squared_length() const {
    return fold([](Vec sum, Vec x, Index) { return sum + x * x; });
  }

  // NaN if a value is negative.
  Vec total() const {
    return fold([](Vec sum, Vec x, Index) { return sum + select(x < 0.0, splat(kNaN), x); });
  }

  template <class Step>
  Vec fold(Step step) const {
    Vec result{};
    for (Index k = 0; k < columns_; ++k) result = step(result, load(cells_ + k * kLanes), k);
    return result;
  }

  template <class Change>
  void map(Change change) {
    double* cells = cells_;
    for (Index k = 0, columns = columns_; k < columns; ++k)
      store(cells + k * kLanes, change(load(cells + k * kLanes), k));
  }

  double* cells_;
  Index columns_;
};

// Each of these transforms `count` rows from `first` on, at most kLanes.
unsigned transform_even(const Table& table, Index first, Index count, const RowTransform& how,
                        double* out, Buffer<double>& buffer) {
  const Index width = columns_in_form(how.form, table.columns);
  double* cells = buffer.reserve(width * kLanes);
  pack_panel([&](Index k) { return table.row(first + k); }, count, table.columns, cells);
  const unsigned valid = Panel(cells, table.columns).transform(how);
  for (Index k = 0; k < width; k += kLanes) {
    Vec square[kLanes];
    FASTMVA_UNROLL
    for (int lane = 0; lane < kLanes; ++lane)
      square[lane] = load(cells + min(k + lane, width - 1) * kLanes);
    transpose(square);
    FASTMVA_UNROLL
    for (int lane = 0; lane < kLanes; ++lane)
      if (lane < count) store_first(out + (first + lane) * width + k, width - k, square[lane]);
  }
  return valid;
}

unsigned transform_uneven(const Table& table, Index first, Index count, const RowTransform& how,
                          double* out, Buffer<double>& buffer) {
  const Index* starts = how.starts + first;
  Index longest = 1;
  for (Index lane = 0; lane < count; ++lane)
    longest = max(longest, starts[lane + 1] - starts[lane]);
  double* cells = buffer.reserve(longest * kLanes);
  const auto for_each_value = [&](auto visit) {
    for (Index lane = 0; lane < count; ++lane)
      for (Index at = starts[lane]; at < starts[lane + 1]; ++at)
        visit(at, cells[(at - starts[lane]) * kLanes + lane]);
  };
  std::fill_n(cells, longest * kLanes, 0.0);
  for_each_value([&](Index at, double& cell) { cell = table.values[at]; });
  const unsigned valid = Panel(cells, longest).transform(how);
  for_each_value([&](Index at, double cell) { out[at] = cell; });
  return valid;
}

}  // namespace

bool is_finite(const Table& table) {
  const Index count = table.rows * table.columns;
  IntVec faults{};
  const auto look = [&](Vec values) { faults |= bit_cast<IntVec>(values - values); };
  Index k = 0;
  for (; k + 2 * kLanes <= count; k += 2 * kLanes)
    look(0.0 * load(table.values + k) + load(table.values + k + kLanes));
  for (; k + kLanes <= count; k += kLanes) look(load(table.values + k));
  look(load_first(table.values + k, count - k));
  return sum_of(bit_cast<Vec>(faults)) == 0;
}

bool transform_rows(const Table& table, const RowTransform& how, double* out, Team& team) {
  std::atomic<bool> all_valid{true};
  const auto transform_block = [&](Index first, Index last, int) {
    if (how.form == RowForm::kBits) {
      if (!is_finite({table.row(first), last - first, table.columns})) all_valid = false;
      for (Index i = first; i < last; ++i)
        bits_of_values(table.row(i), table.columns,
                       out + i * columns_in_form(how.form, table.columns));
      return;
    }
    Buffer<double> buffer;
    for (Index i = first; i < last; i += kLanes) {
      const Index count = min<Index>(kLanes, last - i);
      const unsigned valid =
          (how.starts ? transform_uneven : transform_even)(table, i, count, how, out, buffer);
      if (~valid & ((1u << count) - 1)) all_valid = false;
    }
  };
  team.run_ranges(table.rows, rows_per_block(table.columns), 2.0 * table.rows * table.columns,
                  transform_block);
  return all_valid;
}

bool transform_panel(double* cells, Index columns, RowForm form) {
  return Panel(cells, columns).transform({form, nullptr, 1, nullptr}) == (1u << kLanes) - 1;
}

bool transform(const Host& host, const Table& table, const RowTransform& how, double* out) {
  Team team(host, 2.0 * table.rows * table.columns);
  return transform_rows(table, how, out, team);
}

void pack(const Host& host, const void* cells, Index rows, Index bytes, bool is_packed,
          double* out) {
  const Index width = columns_in_form(RowForm::kBits, is_packed ? 8 * bytes : bytes);
  const double cycles = 0.3 * rows * bytes;
  const auto* end = static_cast<const unsigned char*>(cells) + rows * bytes;
  Team(host, cycles)
      .run_ranges(rows, rows_per_block(bytes), cycles, [=](Index first, Index last, int) {
        for (Index i = first; i < last; ++i) {
          const unsigned char* row = static_cast<const unsigned char*>(cells) + i * bytes;
          const auto word_at = [&](Index k) { return load_bytes(row + 8 * k, bytes - 8 * k, end); };
          is_packed ? write_bits(width - 1, out + i * width, word_at)
                    : bits_of_flags(row, bytes, end, out + i * width);
        }
      });
}

}  // namespace fastmva
