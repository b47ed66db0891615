// The kernels of isotonic regression and of scaling by stress, as Cython sees them.
#pragma once

#include "base/host.h"

namespace fastmva::scaling {

// Two 16-bit numbers name a pair.
constexpr Index kMostScaledItems = 65536;

enum class Regression { kNone, kPrimaryTies, kSecondaryTies };
enum class Stop { kConverged, kPerfectFit, kIterationLimit };

// What a map is fitted to. Maps are stored axis by axis.
struct ScalingProblem {
  Index items, axes;
  const double* dissimilarities;  // condensed; finite and not negative, or NaN if missing
  const double* weights;          // condensed and positive where not missing, or null
  Regression regression;
};

struct StoppingRule {
  Index max_iterations;
  double tolerance;
};

// Weighted sums of squares over the pairs.
struct Squares {
  double residuals, distances;
};

struct Starts {
  Index count;
  double* maps;  // each is replaced by the minimum that it leads to
  double* stresses;
  Index *iterations, *stops;
};

struct BestStart {
  Index start;
  Squares squares;
  double squared_dissimilarities;
};

// New items, by rows, and the range in which each of their distances to the map's items should lie.
struct NewItems {
  Index count;
  const double *lower, *upper;  // NaN if missing
  const double* weights;        // or null
  double squared_stress;        // of a non-metric map, or else 0
};

struct ScalingKernels {
  // Returns the number of blocks, or -1 if the input is bad or its products could leave the range.
  Index (*isotonic)(const Host&, const double* y, const double* weights, Index count,
                    bool increasing, double* fitted, double* block_weights, Index* block_starts);
  // `item_residuals` gets the sum of each item's squared residuals in the best map.
  BestStart (*fit_maps)(const Host&, const ScalingProblem&, const StoppingRule&, const Starts&,
                        double* item_residuals);
  // For the pairs that are not missing, by ascending dissimilarity. Returns their number.
  // `disparities` may be null.
  Index (*disparities)(const Host&, const ScalingProblem&, const double* map, Index* positions,
                       double* disparities);
  void (*place)(const Host&, const double* map, Index items, Index axes, const NewItems&,
                double* points);
  void (*fill_by_detours)(const Host&, double* dissimilarities, Index items);
};

}  // namespace fastmva::scaling
