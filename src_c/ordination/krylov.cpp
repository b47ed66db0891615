// Stathopoulos and Wu's (2002) SVQB, repeated until a round has cancelled little.
#include "ordination/krylov.h"

#include <random>

#include "ordination/eigenpairs.h"
#include "ordination/strips.h"

namespace fastmva::ordination {

namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
// Unit columns whose Gram matrix has no eigenvalue below this are made orthonormal in one round.
constexpr double kWellConditioned = 1e-2;
constexpr int kMostRounds = 8;

class Extension {
 public:
  Extension(const Host& host, const Basis& basis, const Table& product)
      : host_(host),
        size_(product.rows),
        width_(product.columns),
        basis_{const_cast<double*>(basis.values), basis.columns, basis.stride},
        cycles_(double(size_) * (basis.columns + width_) * divide_up(width_, kLanes)),
        team_(host, 3 * cycles_),
        strips_(team_, Stripes::kBand, width_),
        remainder_(product),
        noise_(basis.columns) {}

  void run(Index first_near, double* out, double* overlaps, double* coupling) {
    const Block near{basis_.values + first_near, basis_.width - first_near, basis_.stride};
    const Padded along_near = cross(near, remainder_);
    along_near.copy_corner(near.width, width_, overlaps);

    const auto subtract_near = [&](Band band) { subtract(near, along_near, remainder_, band); };
    Round round = orthonormalise(remainder_, cross(basis_, remainder_, subtract_near));
    for (int count = 1; round.least <= kWellConditioned && count < kMostRounds; ++count) {
      if (round.least < 100 * kEpsilon) add_noise(round.block);
      round = orthonormalise(round.block, cross(basis_, round.block));
    }
    round.block.copy_corner(size_, width_, out);
    round.coupling.copy_corner(width_, width_, coupling);
  }

 private:
  struct Band {
    Index first, rows;
    int worker;
  };
  struct Round {
    Padded block, coupling;
    double least;  // eigenvalue, as from `find_turn`
  };

  // `given` is left without its part `along` the basis.
  Round orthonormalise(Padded& given, const Padded& along) {
    const Padded gram =
        cross(given, given, [&](Band band) { subtract(basis_, along, given, band); });
    Padded turn(width_, width_), block(size_, width_);
    const double least = find_turn(gram, along, turn);
    Padded coupling = cross(block, remainder_, [&](Band band) {
      multiply(Block(given).from(band.first), turn, band.rows, Block(block).from(band.first));
    });
    return {std::move(block), std::move(coupling), least};
  }

  // a'b, in the same pass in which `prepare` changes each band of them.
  template <class Prepare>
  Padded cross(Block a, Block b, Prepare prepare) {
    Stripes stripes(size_, a.width, width_, Stripes::Runs(4 * width_));
    return stripes.sum(team_, cycles_, [&](Index first, Index last, Padded& part, int worker) {
      prepare(Band{first, last - first, worker});
      add_cross(a.from(first), b.from(first), last - first, part);
    });
  }
  Padded cross(Block a, Block b) {
    return cross(a, b, [](Band) {});
  }

  // block -= vectors coefficients.
  void subtract(Block vectors, const Padded& coefficients, Padded& block, Band band) {
    const Padded& strip = strips_[band.worker];
    multiply(vectors.from(band.first), coefficients, band.rows, strip);
    double* to = block.row(band.first);
    const double* from = strip.row(0);
    for (Index k = 0; k < band.rows * strip.stride(); k += kLanes)
      store(to + k, load(to + k) - load(from + k));
  }

  // Makes orthonormal a block with this Gram matrix, and returns the least eigenvalue of that when
  // the columns are scaled by the lengths that they had with their parts `along` the basis.
  double find_turn(const Padded& gram, const Padded& along, Padded& turn) const {
    std::vector<double> scales(width_), scaled(width_ * width_), values(width_),
        vectors(width_ * width_);
    for (Index j = 0; j < width_; ++j) {
      double square = gram.row(j)[j];
      for (Index i = 0; i < basis_.width; ++i) square += along.row(i)[j] * along.row(i)[j];
      scales[j] = square > 0 ? 1 / std::sqrt(square) : 0;
    }
    for (Index i = 0; i < width_; ++i)
      for (Index j = i; j < width_; ++j)
        scaled[i * width_ + j] = gram.row(i)[j] * scales[i] * scales[j];
    eigenpairs(host_, {scaled.data(), width_, width_}, width_, values.data(), vectors.data());
    for (Index j = 0; j < width_; ++j) {
      const double stretch = 1 / std::sqrt(max(values[j], kEpsilon));
      for (Index i = 0; i < width_; ++i)
        turn.row(i)[j] = vectors[i * width_ + j] * scales[i] * stretch;
    }
    return values.back();
  }

  // Noise below the rounding gives new directions to a block that has run out of them.
  void add_noise(Padded& block) {
    const double amplitude = kEpsilon / std::sqrt(double(size_));
    for (Index i = 0; i < size_; ++i)
      for (Index j = 0; j < width_; ++j)
        block.row(i)[j] += amplitude * (double(noise_()) / noise_.max() - 0.5);
  }

  const Host& host_;
  const Index size_, width_;
  const Block basis_;
  const double cycles_;  // of a pass
  Team team_;
  PerWorker<Padded> strips_;
  Padded remainder_;  // of the product, outside the basis
  std::minstd_rand noise_;
};

}  // namespace

void extend_basis(const Host& host, const Basis& basis, const Table& product, double* block,
                  double* overlaps, double* coupling) {
  Extension(host, basis, product).run(basis.first_near, block, overlaps, coupling);
}

}  // namespace fastmva::ordination
