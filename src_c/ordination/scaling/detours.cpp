#include "ordination/scaling/detours.h"

#include "distance/source.h"

namespace fastmva::scaling {

namespace {

constexpr Index kLandmarks = 32;
constexpr int kMostSweeps = 200;

// Bellman and Ford's step along one pair, both ways. Returns whether any path got shorter.
FASTMVA_INLINE bool relax(double* a, double* b, double step) {
  unsigned shortened = 0;
  for (Index k = 0; k < kLandmarks; k += kLanes) {
    const Vec to_a = load(a + k), to_b = load(b + k);
    const unsigned lanes = lanes_below(to_a + step, to_b) | lanes_below(to_b + step, to_a);
    if (!lanes) continue;
    store(a + k, min(to_a, to_b + step));
    store(b + k, min(to_b, to_a + step));
    shortened |= lanes;
  }
  return shortened;
}

}  // namespace

void fill_by_detours(const Host& host, double* dissimilarities, Index items) {
  Team team(host, 0);
  std::vector<double> lengths(items * kLandmarks, kInfinity);
  const auto paths_to = [&](Index item) { return lengths.data() + item * kLandmarks; };
  const auto for_each_pair = [&](auto visit) {
    for (Index i = 0; i < items; ++i) {
      double* const row = dissimilarities + condensed_row(items, i);
      for (Index j = i + 1; j < items; ++j) visit(paths_to(i), paths_to(j), row[j]);
      team.checkpoint();
    }
  };

  for (Index k = 0; k < kLandmarks; ++k) paths_to(k * items / kLandmarks)[k] = 0;
  bool has_changed = true;
  for (int sweep = 0; has_changed && sweep < kMostSweeps; ++sweep) {
    has_changed = false;
    for_each_pair([&](double* a, double* b, double step) {
      if (step >= 0) has_changed |= relax(a, b, step);
    });
  }
  for_each_pair([](const double* a, const double* b, double& entry) {
    if (entry >= 0) return;
    Vec shortest = splat(kInfinity);
    for (Index k = 0; k < kLandmarks; k += kLanes)
      shortest = min(shortest, load(a + k) + load(b + k));
    if (min_of(shortest) < kInfinity) entry = min_of(shortest);
  });
}

}  // namespace fastmva::scaling
