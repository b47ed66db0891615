#include "partition/points.h"

#include <set>

#include "distance/centre.h"
#include "distance/entry_check.h"

namespace fastmva::partitioning {

namespace {

// A wide table has shorter blocks, so that even a few hundred rows are shared among threads.
Index rows_per_block(const Rows& rows) {
  constexpr Index kMostRows = 1024, kMostCells = 1 << 18;
  return round_up(std::min({rows.count, kMostRows, divide_up(kMostCells, rows.columns)}), 64);
}

// Calls use(values) with the rows' values in their own type.
template <class Use>
FASTMVA_INLINE auto with_values(const Rows& rows, Use use) {
  return rows.is_float32 ? use(static_cast<const float*>(rows.values))
                         : use(static_cast<const double*>(rows.values));
}

// Calls use(column, values) for each vector of row i, the last padded with zeros.
template <class Use>
FASTMVA_INLINE void for_each_vector(const Rows& rows, Index i, Use use) {
  with_values(rows, [&, columns = rows.columns](const auto* values) {
    for (Index c = 0; c < columns; c += kLanes)
      use(c, load_first(values + i * columns + c, columns - c));
  });
}

// How far each column strays from its middle.
std::vector<double> reaches(const Rows& rows, const std::vector<double>& middle, Team& team) {
  PerWorker<PointArray> found(team, 1, rows.columns);
  const auto survey = [&](Index first, Index last, int worker) {
    double* reach = found[worker][0];
    for (Index i = first; i < last; ++i)
      for_each_vector(rows, i, [&](Index c, Vec values) {
        store(reach + c, max(load(reach + c), abs(values - load(&middle[c]))));
      });
  };
  team.run_ranges(rows.count, rows_per_block(rows), rows.count * (4.0 + rows.columns), survey);
  std::vector<double> reach(rows.columns);
  for (int worker = 0; worker < found.size(); ++worker)
    for (Index c = 0; c < rows.columns; ++c) reach[c] = max(reach[c], found[worker][0][c]);
  return reach;
}

// The power of two that brings `value` near 2^exponent, within reason.
double power_towards(int exponent, double value) {
  return value > 0 ? std::ldexp(1.0, min(exponent - std::ilogb(value), 1000)) : 1;
}

}  // namespace

Frame::Frame(const Rows& rows, const double* scales, Team& team)
    : columns_(rows.columns), middle_(with_values(rows, [&](const auto* values) {
        return central_values(values, rows.count, rows.columns);
      })) {
  const std::vector<double> reach = reaches(rows, middle_, team);
  double farthest = 0;
  for (Index c = 0; c < columns_; ++c)
    farthest = max(farthest, reach[c] / (scales ? scales[c] : 1));
  if (farthest == kInfinity) throw InvalidEntry();
  // Both leave room for sums of squares above, and as much as they can for small distances below.
  if (!scales) magnification_ = power_towards(400, farthest);
  screen_scale_ = power_towards(20, farthest * magnification_);

  origin_.resize(middle_.size()), factors_.resize(middle_.size());
  for (Index c = 0; c < columns_; ++c) {
    origin_[c] = std::abs(middle_[c]) > 1024 * reach[c] ? middle_[c] : 0;
    factors_[c] = scales ? 1 / scales[c] : magnification_;
    if (!(factors_[c] > 0 && factors_[c] < kInfinity)) throw InvalidEntry();
    middle_[c] = (middle_[c] - origin_[c]) * factors_[c];
  }
}

void Frame::enter(const Rows& rows, Index i, double* point) const {
  const double *origin = origin_.data(), *factors = factors_.data();
  for_each_vector(rows, i, [&](Index c, Vec values) {
    store(point + c, (values - load(origin + c)) * load(factors + c));
  });
}

void Frame::leave(const double* point, double* row) const {
  for (Index c = 0; c < columns_; ++c) row[c] = point[c] / factors_[c] + origin_[c];
}

double Frame::to_screen(const double* point, float* out) const {
  Vec norm{};
  for (Index c = 0; c < columns_; c += kLanes) {
    const Vec values = (load(point + c) - load(&middle_[c])) * screen_scale_;
    norm = multiply_add(values, values, norm);
    const auto narrow = convert<float>(values);
    if (c + kLanes <= columns_) {
      store(out + c, narrow);
    } else {
      FASTMVA_UNROLL
      for (int lane = 0; lane < kLanes; ++lane)
        if (c + lane < columns_) out[c + lane] = narrow[lane];
    }
  }
  return sum_of(norm);
}

Points::Points(const Rows& rows, const double* weights, const Frame& frame, Team& team)
    : rows_(rows),
      weights_(weights),
      frame_(frame),
      heaviest_(weights ? *std::max_element(weights, weights + rows.count) : 1),
      block_size_(rows_per_block(rows)),
      screen_rows_(size() * columns() + kLanesOf<float>),
      screen_norms_(size() + kLanesOf<float>) {
  store(&screen_rows_[size() * columns()], Vector<float>{});
  store(&screen_norms_[size()], Vector<float>{});
  PerWorker<PointArray> scratch(team, 1, columns());
  team.run(blocks(), size() * (10.0 + columns()), [&](Index block, int worker) {
    double* point = scratch[worker][0];
    for (Index i = block_start(block); i < block_start(block + 1); ++i) {
      read(i, point);
      screen_norms_[i] = float(frame.to_screen(point, &screen_rows_[i * columns()]));
    }
  });
}

Index count_distinct(const Rows& rows, Index enough, Team& team) {
  return with_values(rows, [&, columns = rows.columns](const auto* values) {
    const auto precedes = [&](auto a, auto b) {
      return std::lexicographical_compare(a, a + columns, b, b + columns);
    };
    std::set<decltype(values), decltype(precedes)> seen(precedes);
    for (Index i = 0; i < rows.count && Index(seen.size()) < enough; ++i) {
      seen.insert(values + i * columns);
      if (i % 256 == 255) team.checkpoint();
    }
    return Index(seen.size());
  });
}

}  // namespace fastmva::partitioning
