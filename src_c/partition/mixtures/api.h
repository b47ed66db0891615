// The Gaussian mixture kernels, as Cython sees them.
#pragma once

#include "base/host.h"
#include "distance/api.h"

namespace fastmva::mixtures {

struct WeightedTable {
  Table table;
  const double* weights;  // one for each row, or null
};

// One run of EM: a candidate (a model and a number of components) and the labels it starts from.
struct MixtureTrial {
  Index candidate, k;
  char model[3];        // volume, shape and orientation, such as VEV
  double penalty;       // what the criterion takes from twice the log-likelihood
  const Index* labels;  // of the sample's rows; those outside [0, k) take no part in the start
};

struct MixtureSearch {
  WeightedTable data, sample;
  const double* origin;       // a point amid the rows
  const double* resolutions;  // the step that each column is rounded to, or 0
  const MixtureTrial* trials;
  Index trial_count, candidate_count;
  double tolerance;
  double ridge;  // added to every variance; above 0, no component counts as collapsed
  Index max_iterations;
  bool classify, by_icl;
};

// The reasons for which EM stops, in the order that Python lists them.
enum class MixtureStatus { kConverged, kOutOfIterations, kPaused, kEmptied, kCollapsed };

struct MixtureReport {
  double loglik, classification_loglik;
  Index iterations;
  int status;
};

// Arrays of k, k x d and k x d x d values.
struct MixtureArrays {
  double *proportions, *means, *covariances;
};

struct MixturePredictions {
  Index* labels;
  double *probabilities, *log_densities;
};

struct MixturesKernels {
  // Reports on each candidate, and returns the best one, or -1 if all failed. The best one's
  // parameters go to the front of `best`, whose covariances must start as zeros.
  Index (*search)(const Host&, const MixtureSearch&, MixtureReport*, const MixtureArrays& best);
  // Returns whether the covariances are positive definite.
  bool (*predict)(const Host&, const Table&, Index k, const MixtureArrays&, bool diagonal,
                  const MixturePredictions&);
};

}  // namespace fastmva::mixtures
