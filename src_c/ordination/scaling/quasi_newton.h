// Limited-memory BFGS (Liu and Nocedal 1989), with a backtracking line search.
#pragma once

#include <vector>

#include "base/crew.h"
#include "ordination/scaling/api.h"

namespace fastmva::scaling {

// A loss is a sum of squared residuals over a norm, so it has no units.
struct Loss {
  double value, norm;
  Squares squares;
};

class Objective {
 public:
  virtual ~Objective() = default;
  // Writes the gradient of the loss times norm / 2.
  virtual Loss evaluate(const double* x, double* gradient) = 0;
};

struct Minimum {
  Loss loss;
  Index iterations;
  Stop stop;
};

class QuasiNewton {
 public:
  // Without any history, a step is minus `step_sizes` times what `evaluate` writes.
  explicit QuasiNewton(std::vector<double> step_sizes);

  Minimum minimise(Objective& objective, const StoppingRule& rule, const Crew& crew, double* x);

 private:
  using Values = std::vector<double>;
  struct Update {
    Values step, change;  // of x, and of the gradient
    double curvature, coefficient;
  };

  Loss evaluate(Objective& objective, const Values& x, Values& gradient) const;
  void choose_direction(double norm);
  bool search_line(Objective& objective, Loss& loss);
  void remember_step();

  const Values step_sizes_;
  Values x_, gradient_, direction_, next_x_, next_gradient_;
  std::vector<Update> updates_;  // the newest first
  Index remembered_ = 0;
  double scale_ = 0;  // of `step_sizes_`, as the first guess at the inverse Hessian
};

}  // namespace fastmva::scaling
