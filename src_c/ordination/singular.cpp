// One-sided Jacobi (Hestenes 1958). It starts from the eigenvectors of A'A, which leave it only the
// digits that squaring lost to win back.
#include "ordination/singular.h"

#include "ordination/eigenpairs.h"
#include "ordination/strips.h"

namespace fastmva::ordination {

namespace {

constexpr double kRounding = 4 * std::numeric_limits<double>::epsilon();
constexpr int kMostSweeps = 40;

double dot(const Padded& rows, Index p, Index q) {
  Vec sum{};
  for (Index j = 0; j < rows.width(); j += kLanes)
    sum = multiply_add(load(rows.row(p) + j), load(rows.row(q) + j), sum);
  return sum_of(sum);
}

void rotate(Padded& rows, Index p, Index q, double cosine, double sine) {
  double *const first = rows.row(p), *const second = rows.row(q);
  for (Index j = 0, width = rows.width(); j < width; j += kLanes) {
    const Vec x = load(first + j), y = load(second + j);
    store(first + j, x * cosine - y * sine), store(second + j, x * sine + y * cosine);
  }
}

void normalise(Padded& rows, Index p) {
  const double weight = 1 / std::sqrt(dot(rows, p, p));
  for (Index j = 0; j < rows.width(); ++j) rows.row(p)[j] *= weight;
}

// Rotates pairs of `images` until they are orthogonal, and `vectors` with them. Returns their
// lengths, with 0 for those that are only rounding.
std::vector<double> orthogonalise(Padded& images, Padded& vectors, Team& team) {
  const Index size = images.width();
  std::vector<double> squares(size);
  for (Index p = 0; p < size; ++p) squares[p] = dot(images, p, p);
  const double noise = kRounding * kRounding * squares[0], tolerance = kRounding * kRounding * size;
  bool has_turned = true;
  for (int sweep = 0; sweep < kMostSweeps && std::exchange(has_turned, false); ++sweep)
    for (Index p = 0; p < size; ++p) {
      for (Index q = p + 1; q < size; ++q) {
        if (min(squares[p], squares[q]) <= noise) continue;
        const double overlap = dot(images, p, q);
        if (!(overlap * overlap > tolerance * squares[p] * squares[q])) continue;
        const double gap = (squares[q] - squares[p]) / 2;
        const double tangent =
            overlap / (gap + std::copysign(std::sqrt(gap * gap + overlap * overlap), gap));
        const double cosine = 1 / std::sqrt(1 + tangent * tangent);
        rotate(images, p, q, cosine, cosine * tangent);
        rotate(vectors, p, q, cosine, cosine * tangent);
        squares[p] = dot(images, p, p), squares[q] = dot(images, q, q);
        has_turned = true;
      }
      if (p % 32 == 31) team.checkpoint();
    }
  for (double& square : squares) square = square > noise ? std::sqrt(square) : 0;
  return squares;
}

// Rows with a length become unit ones. Each of the others becomes what those leave of the axis
// that they span least.
void make_basis(Padded& rows, const std::vector<double>& lengths) {
  const Index size = rows.width();
  std::vector<Index> done;
  std::vector<double> spanned(size);
  done.reserve(size);
  const auto admit = [&](Index p) {
    normalise(rows, p);
    for (Index j = 0; j < size; ++j) spanned[j] += rows.row(p)[j] * rows.row(p)[j];
    done.push_back(p);
  };
  for (Index p = 0; p < size; ++p)
    if (lengths[p] > 0) admit(p);
  for (Index p = 0; p < size; ++p) {
    if (lengths[p] > 0) continue;
    double* const row = rows.row(p);
    std::fill_n(row, size, 0.0);
    row[std::min_element(spanned.begin(), spanned.end()) - spanned.begin()] = 1;
    for (int pass = 0; pass < 2; ++pass)
      for (const Index q : done) {
        const double overlap = dot(rows, p, q);
        for (Index j = 0; j < size; j += kLanes)
          store(row + j, load(row + j) - load(rows.row(q) + j) * overlap);
      }
    admit(p);
  }
}

}  // namespace

void singular_triples(const Host& host, const Table& matrix, double* left, double* values,
                      double* right) {
  const Index size = matrix.rows;
  const double unit = power_of_two_near_largest(matrix), weight = 1 / unit;
  Padded images(size, size), transposed(size, size), vectors(size, size);
  for (Index i = 0; i < size; ++i)
    for (Index j = 0; j < size; ++j)
      images.row(i)[j] = transposed.row(j)[i] = matrix.row(i)[j] * weight;
  add_cross(images, images, size, vectors);
  vectors.copy_corner(size, size, left);
  eigenpairs(host, {left, size, size}, size, values, right);
  for (Index i = 0; i < size; ++i)
    for (Index j = 0; j < size; ++j) vectors.row(j)[i] = right[i * size + j];
  multiply(vectors, transposed, size, images);

  Team team(host, 0);
  const std::vector<double> lengths = orthogonalise(images, vectors, team);
  make_basis(images, lengths);
  for (Index p = 0; p < size; ++p) values[p] = lengths[p] * unit;
  images.copy_corner(size, size, left);
  vectors.copy_corner(size, size, right);
}

}  // namespace fastmva::ordination
