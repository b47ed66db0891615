// The QR algorithm for a symmetric tridiagonal matrix (Parlett 1998, chapter 8). Its rotations are
// recorded and then applied, last first, to unit vectors, so only wanted eigenvectors are paid for.
#pragma once

#include "base/simd.h"
#include "base/team.h"

namespace fastmva::ordination {

// Beside a largest entry of about 1, anything less is 0. Its square does not underflow.
constexpr double kTiny = 1e-100;

class Tridiagonal {
 public:
  // The largest entry is about 1. The last of `beside` is not used.
  Tridiagonal(std::vector<double> diagonal, std::vector<double> beside)
      : diagonal_(std::move(diagonal)), beside_(std::move(beside)) {}

  // Returns the places on the diagonal of the k largest eigenvalues, from the largest.
  std::vector<Index> solve(Index k, Team& team);
  double value(Index place) const { return diagonal_[place]; }

  // Turns the unit columns of such places into eigenvectors. The panel is `Vectors` wide.
  template <int Vectors>
  void transform(double* panel) const {
    constexpr Index kWidth = Vectors * kLanes;
    const Rotation* rotation = rotations_.data() + rotations_.size();
    for (auto step = sweeps_.rbegin(); step != sweeps_.rend(); ++step) {
      double* row = panel + step->last * kWidth;
      Vec carried[Vectors];
      FASTMVA_UNROLL
      for (int v = 0; v < Vectors; ++v) carried[v] = load(row + v * kLanes);
      for (Index count = step->last - step->first; count > 0; --count, row -= kWidth) {
        --rotation;
        const Vec cosine = splat(rotation->cosine), sine = splat(rotation->sine);
        FASTMVA_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          const Vec above = load(row - kWidth + v * kLanes);
          store(row + v * kLanes, multiply_add(cosine, carried[v], sine * above));
          carried[v] = multiply_add(-sine, carried[v], cosine * above);
        }
      }
      FASTMVA_UNROLL
      for (int v = 0; v < Vectors; ++v) store(row + v * kLanes, carried[v]);
    }
    if (!is_reversed_) return;
    for (double *top = panel, *end = panel + (size() - 1) * kWidth; top < end;
         top += kWidth, end -= kWidth)
      std::swap_ranges(top, top + kWidth, end);
  }

 private:
  struct Rotation {
    double cosine, sine;
  };

  // One QR step, which rotated each pair of neighbours in rows [first, last].
  struct Sweep {
    Index first, last;
  };

  Index size() const { return diagonal_.size(); }
  bool solve_leading(Index k);
  void deflate(Index last, double guess, int guesses);
  void sweep(Index first, Index last, double shift);
  unsigned lanes_above_all(Vec bounds, Index last) const;
  double estimate_largest(Index last, double high) const;

  std::vector<double> diagonal_, beside_;
  std::vector<Rotation> rotations_;
  std::vector<Sweep> sweeps_;
  bool is_reversed_ = false;
};

}  // namespace fastmva::ordination
