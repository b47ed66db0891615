// Each unit's few nearest, and a radius that all the others lie at or beyond.
#pragma once

#include "distance/source.h"
#include "hierarchy/merges.h"

namespace fastmva {

struct Rival {
  static constexpr std::int32_t kBound = 0;

  std::int32_t unit;
  // How many units its cluster had when the distance was exact; kBound if it is only a lower bound.
  std::int32_t members;
};

// Ascending. Empty places come last, and hold kNone.
struct alignas(64) Shortlist {
  static constexpr int kLength = 16;

  double distances[kLength];
  Rival rivals[kLength];

  void clear(double radius) {
    std::fill_n(distances, kLength, radius);
    std::fill_n(rivals, kLength, Rival{kNone, Rival::kBound});
  }

  void prefetch() const {
    for (std::size_t byte = 0; byte < sizeof *this; byte += 64)
      fastmva::prefetch(reinterpret_cast<const char*>(this) + byte);
  }

  double last() const { return distances[kLength - 1]; }

  // `distance` is below `last()`, and goes after its equals. Branches would be unpredictable here.
  FASTMVA_INLINE void insert(double distance, Rival rival) {
    double* tags = reinterpret_cast<double*>(rivals);
    const Vec offered = splat(distance), offered_tag = bit_cast<Vec>(splat(bit_cast<Index>(rival)));
    Vec earlier = splat(-kInfinity), earlier_tags{};
    FASTMVA_UNROLL
    for (int k = 0; k < kLength; k += kLanes) {
      const Vec here = load(distances + k), here_tags = load(tags + k);
      const Vec before = slide(earlier, here), before_tags = slide(earlier_tags, here_tags);
      store(distances + k, min(here, max(before, offered)));
      store(tags + k,
            select(offered < here, select(offered < before, before_tags, offered_tag), here_tags));
      earlier = here, earlier_tags = here_tags;
    }
  }
};

struct Shortlists {
  Buffer<Shortlist> lists;
  std::vector<double> radii;
  double largest = 0;  // of all the entries, if they were all read

  Shortlists() = default;
  explicit Shortlists(Index count) : lists(count), radii(count) {}
  Index count() const { return radii.size(); }

  Shortlists copy() const {
    Shortlists twin(count());
    std::copy_n(lists.data(), count(), twin.lists.data());
    twin.radii = radii, twin.largest = largest;
    return twin;
  }

  // `change` must keep the order of distances.
  template <class Change>
  void transform(Change change) {
    for (Index i = 0; i < count(); ++i) {
      for (double& distance : lists[i].distances) distance = change(distance);
      radii[i] = lists[i].last();
    }
  }
};

// Reads and checks every entry once. Nothing at or beyond `radius` is listed.
Shortlists sweep(Source& source, double radius, Team& team);

// Measures the rivals that have only bounds, and drops those that prove to lie beyond the radius.
void make_exact(Shortlists& shortlists, const Source& source, Team& team);

}  // namespace fastmva
