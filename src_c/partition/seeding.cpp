#include "partition/seeding.h"

#include <array>
#include <queue>

#include "partition/screen.h"

namespace fastmva::partitioning {

namespace {

class Spreader {
  // A bound below this many times its error is replaced by the distance itself.
  static constexpr float kTrustedErrors = 16;

 public:
  Spreader(const Points& points, Crew crew)
      : points_(points),
        crew_(crew),
        stride_(round_up(points.size(), kPanelRows)),
        storage_((kCentresAtOnce + 2) * stride_),
        weights_(&storage_[0]),
        nearest_(&storage_[stride_]),
        masses_(points.blocks()),
        trial_masses_(points.blocks()),
        trials_(kCentresAtOnce, points.columns()),
        screen_(points, kCentresAtOnce) {
    for (int t = 0; t < kCentresAtOnce; ++t) nearest_with_[t] = &storage_[(t + 2) * stride_];
    for (int member = 0; member < crew.size(); ++member)
      scratch_.push_back({Panel(points.columns()), PointArray(1, points.columns())});
    std::fill_n(nearest_, stride_, kOutOfReach);
    std::fill(weights_ + points.size(), weights_ + stride_, 0.f);
    for (Index i = 0; i < points.size(); ++i) weights_[i] = float(points.weight(i));
    for (Index block = 0; block < points.blocks(); ++block) {
      double mass = 0;
      for (Index i = points.block_start(block); i < points.block_start(block + 1); ++i)
        mass += weights_[i];
      masses_[block] = mass * kOutOfReach;
    }
  }

  // Each adds a seed, and returns it.
  const double* add(const double* point) {
    std::copy_n(point, trials_.width(), trials_[0]);
    return keep_best(1);
  }
  const double* draw(int trials, Random& random) {
    double total = 0;
    for (double mass : masses_) total += mass;
    for (int t = 0; t < trials; ++t) points_.read(draw_row(total, random), trials_[t]);
    return keep_best(trials);
  }

 private:
  struct Scratch {
    Panel panel;
    PointArray point;
  };

  const double* keep_best(int trials) {
    for (int t = 0; t < trials; ++t) screen_.place(t, trials_[t]);
    crew_.run(points_.blocks(), points_.size() * (3.0 + points_.columns() / 2),
              [&](Index block, int member) { try_on_block(trials, block, scratch_[member]); });

    double totals[kCentresAtOnce] = {};
    for (const auto& masses : trial_masses_)
      for (int t = 0; t < trials; ++t) totals[t] += masses[t];
    const Index best = std::min_element(totals, totals + trials) - totals;
    std::swap(nearest_, nearest_with_[best]);
    for (Index block = 0; block < points_.blocks(); ++block)
      masses_[block] = trial_masses_[block][best];
    return trials_[best];
  }

  Index draw_row(double total, Random& random) const {
    const Index block =
        random.draw(0, points_.blocks(), total, [&](Index b) { return masses_[b]; });
    return random.draw(points_.block_start(block), points_.block_start(block + 1), masses_[block],
                       [&](Index i) { return double(weights_[i]) * nearest_[i]; });
  }

  void try_on_block(int trials, Index block, Scratch& scratch) {
    const Index end = points_.block_start(block + 1);
    const float trusted = kTrustedErrors * screen_.error();
    Floats masses[kCentresAtOnce] = {};
    for (Index first = points_.block_start(block); first < end; first += kPanelRows) {
      scratch.panel.pack(points_, [&](int lane) { return min(first + lane, end - 1); });
      const Floats norms = load(points_.screen_norms() + first);
      const Floats nearest = load(nearest_ + first), weights = load(weights_ + first);
      // Where a bound is this small, the two norms are about equal.
      const Floats least_trusted = norms * (2 * trusted) + 0x1p-90f;
      Floats bounds[kCentresAtOnce];
      screen_.measure(scratch.panel, norms, 0, bounds);
      FASTMVA_UNROLL
      for (int t = 0; t < kCentresAtOnce; ++t) {
        if (t >= trials) break;
        if (const unsigned lost = lanes_below(bounds[t], least_trusted))
          bounds[t] = mend(bounds[t], lost, first, t, scratch.point[0]);
        const Floats squared = min(bounds[t], nearest);
        store(nearest_with_[t] + first, squared);
        masses[t] = multiply_add(weights, squared, masses[t]);
      }
    }
    for (int t = 0; t < trials; ++t) trial_masses_[block][t] = sum_of(masses[t]);
  }

  Floats mend(Floats bounds, unsigned lost, Index first, int trial, double* point) const {
    const double scale = points_.frame().screen_scale();
    for_each_bit(lost, [&](int lane) {
      points_.read(min(first + lane, points_.size() - 1), point);
      const double squared = squared_distance(point, trials_[trial], points_.columns());
      bounds[lane] = float(squared * scale * scale);
    });
    return bounds;
  }

  const Points& points_;
  const Crew crew_;
  const Index stride_;
  Buffer<float> storage_;
  // Each row's weight, its squared distance from the seeds, and that with each trial among them.
  float *weights_, *nearest_, *nearest_with_[kCentresAtOnce];
  // Their products, summed over each block.
  std::vector<double> masses_;
  std::vector<std::array<double, kCentresAtOnce>> trial_masses_;
  PointArray trials_;
  Screen screen_;
  std::vector<Scratch> scratch_;
};

}  // namespace

PointArray random_seeds(const Points& points, Index k, Random& random, Crew crew) {
  std::priority_queue<std::pair<double, Index>> earliest;
  for (Index i = 0; i < points.size(); ++i) {
    const double arrival = -std::log(random.uniform()) / points.weight(i);
    if (i < k || arrival < earliest.top().first) earliest.emplace(arrival, i);
    if (Index(earliest.size()) > k) earliest.pop();
    if (i % 4096 == 4095) crew.checkpoint();
  }
  PointArray seeds(k, points.columns());
  for (Index j = 0; j < k; ++j, earliest.pop()) points.read(earliest.top().second, seeds[j]);
  return seeds;
}

PointArray spread_seeds(const Points& points, Index k, const PointArray& given, Index kept,
                        Random& random, Crew crew) {
  const int trials = min(kCentresAtOnce, 2 + int(2 * std::log(k)));
  PointArray seeds(k, points.columns());
  Spreader spreader(points, crew);
  for (Index j = 0; j < k; ++j) {
    const double* seed =
        j < kept ? spreader.add(given[j]) : spreader.draw(j == 0 ? 1 : trials, random);
    std::copy_n(seed, seeds.width(), seeds[j]);
  }
  return seeds;
}

}  // namespace fastmva::partitioning
