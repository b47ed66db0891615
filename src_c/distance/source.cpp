#include "distance/source.h"

#include "distance/observations.h"
#include "distance/stored.h"

namespace fastmva {

std::unique_ptr<Source> make_source(const SourceSpec& spec, Team& team) {
  if (spec.matrix.values) return make_stored_source(spec.matrix);
  return make_observations(spec.table, spec.table, spec.metric, team);
}

double cycles_per_sweep(const SourceSpec& spec) {
  const double per_pair = spec.matrix.values ? 2 : 2 + double(spec.table.columns) / kLanes;
  return per_pair * pairs_among(size_of(spec));
}

}  // namespace fastmva
