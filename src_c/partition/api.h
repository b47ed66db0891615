// The k-means and k-medoids kernels, as Cython sees them.
#pragma once

#include "distance/api.h"

namespace fastmva::partitioning {

// Rows of float64 or float32, one after another.
struct Rows {
  const void* values;
  Index count, columns;
  bool is_float32;
};

// One seed for each start.
struct Starts {
  const Index* seeds;
  Index count;
};

struct KMeansSpec {
  Rows rows;
  const double* scales;   // what each column is divided by, or null
  const double* weights;  // one for each row, above 0 and at most 1, or null
  Index k, max_iter;
  const char* algorithm;  // "hartigan", "lloyd" or "macqueen"
  // A start is from k `centres` or from `labels`, if either is given, and else from rows that it
  // draws. If there are fewer centres, every other start keeps them and draws only the rest.
  Rows centres;
  const Index* labels;
  bool spreads_seeds;
};

struct KMeansArrays {
  Index* labels;
  double* centres;
  // Sums of squares, in units that keep them in range: see `KMeansOutcome::magnification`.
  double *within_clusters, *within_columns, *between_columns, *start_losses;
};

struct KMeansOutcome {
  Index distinct_rows;  // counted up to k; if there are fewer, nothing else is set
  Index iterations;
  bool converged;
  double magnification;  // of the distances in the sums of squares
};

struct KMedoidsArrays {
  Index *labels, *medoids;
  double *distances, *start_losses;
};

struct PartitionKernels {
  KMeansOutcome (*kmeans)(const Host&, const KMeansSpec&, const Starts&, const KMeansArrays&);
  void (*nearest_centres)(const Host&, const Rows& rows, const Rows& centres, const double* scales,
                          Index* labels);
  // The first start is from `medoids`, if given. Returns how many of the medoids found differ.
  Index (*kmedoids)(const Host&, const SourceSpec&, Index k, const Index* medoids, const Starts&,
                    const KMedoidsArrays&);
  // The memory of one start.
  double (*kmedoids_bytes)(Index size, Index k);
};

}  // namespace fastmva::partitioning
