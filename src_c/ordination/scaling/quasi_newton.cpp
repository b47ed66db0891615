#include "ordination/scaling/quasi_newton.h"

#include "base/simd.h"

namespace fastmva::scaling {

namespace {

constexpr Index kMemory = 8;
constexpr int kMostTrials = 12;
constexpr int kCalmSteps = 2;  // one small gain may only be a poor step
constexpr double kSufficientDecrease = 1e-4;
constexpr double kPerfectLoss = 1e-14;

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  const Index size = a.size();
  Vec sum{};
  for (Index k = 0; k < size; k += kLanes)
    sum = multiply_add(load_first(&a[k], size - k), load_first(&b[k], size - k), sum);
  return sum_of(sum);
}

// out = a + factor * b
void combine(const std::vector<double>& a, double factor, const std::vector<double>& b,
             std::vector<double>& out) {
  for (std::size_t k = 0; k < a.size(); ++k) out[k] = a[k] + factor * b[k];
}

}  // namespace

QuasiNewton::QuasiNewton(std::vector<double> step_sizes) : step_sizes_(std::move(step_sizes)) {
  x_ = gradient_ = direction_ = next_x_ = next_gradient_ = Values(step_sizes_.size());
  updates_.assign(kMemory + 1, {x_, x_, 0, 0});
}

Minimum QuasiNewton::minimise(Objective& objective, const StoppingRule& rule, const Crew& crew,
                              double* x) {
  std::copy_n(x, x_.size(), x_.begin());
  remembered_ = 0;
  Loss loss = evaluate(objective, x_, gradient_);
  Index iterations = 0;
  int calm = 0;
  while (loss.value > kPerfectLoss && calm < kCalmSteps && iterations < rule.max_iterations) {
    const double before = loss.value;
    choose_direction(loss.norm);
    if (search_line(objective, loss)) {
      remember_step();
      ++iterations;
      calm = before - loss.value <= rule.tolerance * before ? calm + 1 : 0;
    } else if (remembered_) {
      remembered_ = 0;
    } else {
      calm = kCalmSteps;  // not even the gradient leads down
    }
    if (iterations % 16 == 15) crew.checkpoint();
  }
  std::copy(x_.begin(), x_.end(), x);
  if (loss.value <= kPerfectLoss) return {loss, iterations, Stop::kPerfectFit};
  return {loss, iterations, calm < kCalmSteps ? Stop::kIterationLimit : Stop::kConverged};
}

Loss QuasiNewton::evaluate(Objective& objective, const Values& x, Values& gradient) const {
  const Loss loss = objective.evaluate(x.data(), gradient.data());
  const double factor = 2 / loss.norm;
  for (double& entry : gradient) entry *= factor;
  return loss;
}

// The two-loop recursion. `direction_` points uphill.
void QuasiNewton::choose_direction(double norm) {
  direction_ = gradient_;
  for (Index k = 0; k < remembered_; ++k) {
    Update& update = updates_[k];
    update.coefficient = dot(update.step, direction_) / update.curvature;
    combine(direction_, -update.coefficient, update.change, direction_);
  }
  const double scale = remembered_ ? scale_ : norm / 2;
  for (std::size_t k = 0; k < x_.size(); ++k) direction_[k] *= scale * step_sizes_[k];
  for (Index k = remembered_ - 1; k >= 0; --k) {
    const Update& update = updates_[k];
    const double correction = dot(update.change, direction_) / update.curvature;
    combine(direction_, update.coefficient - correction, update.step, direction_);
  }
}

bool QuasiNewton::search_line(Objective& objective, Loss& loss) {
  const double slope = dot(gradient_, direction_);
  double length = 1;
  // A gain that rounding would hide is not worth looking for.
  for (int trial = 0; trial < kMostTrials && length * slope > 1e-15 * loss.value; ++trial) {
    combine(x_, -length, direction_, next_x_);
    const Loss next = evaluate(objective, next_x_, next_gradient_);
    const double gain = loss.value - next.value, expected = length * slope;
    if (gain >= kSufficientDecrease * expected) {
      loss = next;
      return true;
    }
    length *= max(0.5 * expected / (expected - gain), 0.1);  // the lowest point of a parabola
  }
  return false;
}

void QuasiNewton::remember_step() {
  Update& update = updates_.back();
  combine(next_x_, -1, x_, update.step);
  combine(next_gradient_, -1, gradient_, update.change);
  x_.swap(next_x_);
  gradient_.swap(next_gradient_);
  update.curvature = dot(update.step, update.change);
  if (!(update.curvature > 0)) {
    scale_ *= 2;  // the loss curves downwards here, so longer steps will pay
    return;
  }
  for (std::size_t k = 0; k < x_.size(); ++k) direction_[k] = step_sizes_[k] * update.change[k];
  scale_ = update.curvature / dot(direction_, update.change);
  std::rotate(updates_.begin(), updates_.end() - 1, updates_.end());
  remembered_ = min(remembered_ + 1, kMemory);
}

}  // namespace fastmva::scaling
