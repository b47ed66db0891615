#include "ordination/tridiagonal.h"

namespace fastmva::ordination {

namespace {

constexpr double kRounding = std::numeric_limits<double>::epsilon() / 2;
constexpr int kPatience = 30;
// Aiming at an eigenvalue costs about as much as finding this many in any order.
constexpr Index kCostOfAiming = 12;
// Large shifts leave an eigenvalue of this share of the norm all but two of its digits.
constexpr double kLeastShare = 1e-2;

}  // namespace

std::vector<Index> Tridiagonal::solve(Index k, Team& team) {
  bool is_solved = false;
  if (kCostOfAiming * (k + 1) < size()) {
    Tridiagonal trial = *this;
    if ((is_solved = trial.solve_leading(k))) *this = std::move(trial);
  }
  if (!is_solved) {
    rotations_.reserve(size() * (size() + 8));
    for (Index last = size() - 1; last > 0; --last) {
      deflate(last, 0, 0);
      if (last % 64 == 63) team.checkpoint();
    }
  }
  std::vector<Index> places = index_range(is_solved ? size() - k : 0, size());
  const auto key = [&](Index i) {
    return std::pair(min(-diagonal_[i], kInfinity), i);
  };  // NaN last
  std::sort(places.begin(), places.end(), [&](Index i, Index j) { return key(i) < key(j); });
  places.resize(k);
  return places;
}

// Shifts by the largest eigenvalue that is left, k times. False unless that brings exactly the k
// largest to the end, and they are large enough to have kept their digits.
bool Tridiagonal::solve_leading(Index k) {
  // Householder's reduction leaves the leading vectors near the top, and QR works at the bottom.
  std::reverse(diagonal_.begin(), diagonal_.end());
  std::reverse(beside_.begin(), beside_.end() - 1);
  is_reversed_ = true;
  double norm = 0;
  for (Index i = 0; i < size(); ++i)
    norm = max(norm, std::abs(diagonal_[i]) + 2 * std::abs(beside_[i]));
  double least = 2 * norm;
  for (Index last = size() - 1; last >= size() - k; --last) {
    deflate(last, estimate_largest(last, 2 * norm), 6);
    least = min(least, diagonal_[last]);
    if (!(least > kLeastShare * norm)) return false;
  }
  return lanes_above_all(splat(least), size() - k - 1);
}

// Sweeps until entry `last` is an eigenvalue: first with `guess`, then with Wilkinson's shift.
void Tridiagonal::deflate(Index last, double guess, int guesses) {
  const double *const d = diagonal_.data(), *const e = beside_.data();
  for (int tries = 0;; ++tries) {
    // If it is slow to come, rounding beside the largest entry is good enough.
    const double floor = tries < kPatience ? kTiny : kRounding * tries;
    const auto is_joined = [&](Index i) {
      return std::abs(e[i]) > max(floor, kRounding * (std::abs(d[i]) + std::abs(d[i + 1])));
    };
    Index first = last;
    while (first > 0 && is_joined(first - 1)) --first;
    if (first > 0) beside_[first - 1] = 0;
    if (first == last) return;
    const double gap = (d[last - 1] - d[last]) / 2, square = e[last - 1] * e[last - 1];
    const double nearer =
        d[last] - square / (gap + std::copysign(std::sqrt(gap * gap + square), gap));
    sweep(first, last, tries < guesses ? guess : nearer);
  }
}

void Tridiagonal::sweep(Index first, Index last, double shift) {
  double *const d = diagonal_.data(), *const e = beside_.data();
  sweeps_.push_back({first, last});
  rotations_.resize(rotations_.size() + last - first);
  Rotation* rotation = rotations_.data() + rotations_.size() - (last - first);
  // In the form whose steps wait least for each other.
  double pivot = d[first] - shift, gamma = pivot, cosine = 1, sine = 0;
  for (Index i = first; i < last; ++i) {
    const double beside = e[i], next = d[i + 1] - shift;
    const double length = std::sqrt(pivot * pivot + beside * beside), inverse = 1 / length;
    if (i > first) e[i - 1] = sine * length;
    const double old_gamma = gamma, scaled_pivot = pivot * next - cosine * beside * beside;
    cosine = pivot * inverse, sine = beside * inverse;
    *rotation++ = {cosine, sine};
    pivot = scaled_pivot * inverse;
    gamma = cosine * pivot;
    d[i] = old_gamma + (d[i + 1] - gamma);
  }
  e[last - 1] = sine * pivot;
  d[last] = gamma + shift;
}

// Which bounds exceed every eigenvalue of rows [0, last]: those that leave only positive pivots.
unsigned Tridiagonal::lanes_above_all(Vec bounds, Index last) const {
  Vec pivot = bounds - diagonal_[0];
  unsigned lanes = lanes_below(Vec{}, pivot);
  for (Index i = 0; i < last && lanes; ++i) {
    pivot = bounds - diagonal_[i + 1] - splat(beside_[i] * beside_[i]) / pivot;
    lanes &= lanes_below(Vec{}, pivot);
  }
  return lanes;
}

// To about nine digits, by cutting the interval at each lane.
double Tridiagonal::estimate_largest(Index last, double high) const {
  double low = 0;
  const Vec cuts = lane_numbers<Vec>() + 1.0;
  for (double share = 1; share > 1e-9; share /= kLanes + 1) {
    const double step = (high - low) / (kLanes + 1);
    low += step * (kLanes - popcount(std::uint64_t{lanes_above_all(cuts * step + low, last)}));
    high = low + step;
  }
  return high;
}

}  // namespace fastmva::ordination
