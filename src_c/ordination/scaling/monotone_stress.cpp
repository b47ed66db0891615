#include "ordination/scaling/monotone_stress.h"

#include "distance/source.h"

namespace fastmva::scaling {

namespace {

// More distances than this would not stay in the cache, and are measured twice instead.
constexpr Index kMostKept = 1 << 21;

using Two = Vector<double, 2>;

FASTMVA_INLINE Two load_two(const double* from) { return load<double, 2>(from); }

// Calls body(width) with the usual widths as constants.
template <class Body>
FASTMVA_INLINE void with_width(Index width, Body body) {
  if (width == 2) return body(std::integral_constant<Index, 2>());
  if (width == 4) return body(std::integral_constant<Index, 4>());
  body(width);
}

}  // namespace

MonotoneStress::MonotoneStress(const ScalingProblem& problem, const Ranking& ranking,
                               const Crew& crew)
    : items_(problem.items),
      axes_(problem.axes),
      width_(round_up(axes_, 2)),
      ranking_(ranking),
      crew_(crew),
      disparities_(ranking, problem.regression, crew),
      points_(items_ * width_),
      workspaces_(crew.size()),
      kept_(ranking.pairs.size() <= kMostKept ? ranking.pairs.size() : 0) {
  const Index pairs = ranking.pairs.size(), count = count_slices(pairs), runs = ranking.runs.size();
  for (Index slice = 1, run = 0; slice <= count; ++slice) {
    const Index first = run;
    while (run < runs && ranking.runs[run].first < pairs * slice / count) ++run;
    slices_.push_back({first, run, points_, {}});
  }
}

Loss MonotoneStress::evaluate(const double* map, double* gradient) {
  const double squared_stress = regress(map);
  crew_.run(slices_.size(), cycles_per_pass(), [&](Index which, int member) {
    Slice& slice = slices_[which];
    std::fill(slice.gradient.begin(), slice.gradient.end(), 0.0);
    Squares squares{};
    for (Index run = slice.first; run < slice.last; ++run) {
      squares += pull(ranking_.runs[run], member, squared_stress, slice.gradient.data());
      if (run % 16 == 15) crew_.checkpoint();
    }
    slice.squares = squares;
  });
  Squares total = slices_[0].squares;
  std::vector<double>& sum = slices_[0].gradient;
  for (std::size_t which = 1; which < slices_.size(); ++which) {
    total += slices_[which].squares;
    for (std::size_t k = 0; k < sum.size(); ++k) sum[k] += slices_[which].gradient[k];
  }
  for (Index axis = 0; axis < axes_; ++axis)
    for (Index i = 0; i < items_; ++i) gradient[axis * items_ + i] = sum[i * width_ + axis];
  return {total.residuals / total.distances, total.distances, total};
}

double MonotoneStress::regress(const double* map) {
  for (Index axis = 0; axis < axes_; ++axis)
    for (Index i = 0; i < items_; ++i) points_[i * width_ + axis] = map[axis * items_ + i];
  crew_.run(slices_.size(), cycles_per_pass(), [&](Index which, int member) {
    for (Index run = slices_[which].first; run < slices_[which].last; ++run) {
      const Run& pairs = ranking_.runs[run];
      double* distances = disparities_.room_for(pairs, member);
      measure(pairs, distances);
      if (kept_.size()) std::copy_n(distances, pairs.size, &kept_[pairs.first]);
      disparities_.take(run, member);
      if (run % 16 == 15) crew_.checkpoint();
    }
  });
  return disparities_.fit();
}

void MonotoneStress::measure(const Run& run, double* distances) const {
  const Pair* const pairs = ranking_.pairs.data() + run.first;
  const double* const points = points_.data();
  const Index count = run.size;
  with_width(width_, [&](auto width) {
    const auto squares = [&](Pair pair, Index axis) {
      const Two offset =
          load_two(points + pair.i * width + axis) - load_two(points + pair.j * width + axis);
      return offset * offset;
    };
    const auto halves = [&](Pair pair) {
      Two sum = squares(pair, 0);
      for (Index axis = 2; axis < width; axis += 2) sum += squares(pair, axis);
      return sum;
    };
    for (Index k = 0; k + 1 < count; k += 2) {
      const Two first = halves(pairs[k]), second = halves(pairs[k + 1]);
      store(distances + k, Two{first[0], second[0]} + Two{first[1], second[1]});
    }
    if (count % 2) distances[count - 1] = sum_of(halves(pairs[count - 1]));
  });
  for (Index k = 0; k < count; k += kLanes)
    store_first(distances + k, count - k, sqrt(load_first(distances + k, count - k)));
}

MonotoneStress::Workspace& MonotoneStress::compare(const Run& run, int member) {
  Workspace& space = workspaces_[member];
  space.distances = kept_.size() ? &kept_[run.first] : space.measured;
  if (!kept_.size()) measure(run, space.distances);
  disparities_.write(run, space.distances, space.disparities);
  return space;
}

Squares MonotoneStress::pull(const Run& run, int member, double squared_stress, double* gradient) {
  Workspace& space = compare(run, member);
  const double* const weights = ranking_.weights_of(run);
  double* const tensions = space.disparities;
  const Index count = run.size;
  Vec residuals{}, distances{};
  for (Index k = 0; k < count; k += kLanes) {
    const Vec weight = weights ? load_first(weights + k, count - k) : splat(1.0);
    const Vec distance = load_first(space.distances + k, count - k);
    const Vec residual = distance - load_first(space.disparities + k, count - k);
    residuals = multiply_add(weight * residual, residual, residuals);
    distances = multiply_add(weight * distance, distance, distances);
    const Vec tension = weight * (residual / distance - squared_stress);
    store(tensions + k, select(distance > 0.0, tension, Vec{}));
  }

  const Pair* const pairs = ranking_.pairs.data() + run.first;
  const double* const points = points_.data();
  with_width(width_, [&](auto width) {
    const auto pull_pair = [=](Index k) {
      const Index i = pairs[k].i * width, j = pairs[k].j * width;
      for (Index axis = 0; axis < width; axis += 2) {
        const Two force = tensions[k] * (load_two(points + i + axis) - load_two(points + j + axis));
        store(gradient + i + axis, load_two(gradient + i + axis) + force);
        store(gradient + j + axis, load_two(gradient + j + axis) - force);
      }
    };
    // Neighbours in a tie share an item, and each would wait for the last one's sum.
    const Index quarter = count / 4;
    for (Index k = 0; k < quarter; ++k) {
      FASTMVA_UNROLL
      for (int strand = 0; strand < 4; ++strand) pull_pair(k + strand * quarter);
    }
    for (Index k = 4 * quarter; k < count; ++k) pull_pair(k);
  });
  return {sum_of(residuals), sum_of(distances)};
}

void MonotoneStress::share_out(const double* map, double* item_residuals) {
  regress(map);
  for (const Run& run : ranking_.runs) {
    const Workspace& space = compare(run, 0);
    const double* const weights = ranking_.weights_of(run);
    for (Index k = 0; k < run.size; ++k) {
      const double residual = space.distances[k] - space.disparities[k];
      const double square = (weights ? weights[k] : 1) * residual * residual;
      const auto [i, j] = ranking_.pairs[run.first + k];
      item_residuals[i] += square, item_residuals[j] += square;
    }
    crew_.checkpoint();
  }
}

void MonotoneStress::write_disparities(const double* map, double* disparities) {
  regress(map);
  crew_.run(ranking_.runs.size(), cycles_per_pass(), [&](Index which, int member) {
    const Run& run = ranking_.runs[which];
    std::copy_n(compare(run, member).disparities, run.size, disparities + run.first);
  });
}

Index find_disparities(const Host& host, const ScalingProblem& problem, const double* map,
                       Index* positions, double* disparities) {
  Team team(host, 60.0 * pairs_among(problem.items));
  const Ranking ranking(problem, team);
  const Index count = ranking.pairs.size();
  team.run_ranges(count, 1 << 16, 3.0 * count, [&](Index first, Index last, int) {
    for (Index k = first; k < last; ++k)
      positions[k] = condensed_row(problem.items, ranking.pairs[k].i) + ranking.pairs[k].j;
  });
  if (disparities) MonotoneStress(problem, ranking, Crew(team)).write_disparities(map, disparities);
  return count;
}

}  // namespace fastmva::scaling
