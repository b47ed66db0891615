// Merges one pair at a time, by whichever algorithm the linkage allows.
#pragma once

#include "hierarchy/linkage/chain.h"
#include "hierarchy/linkage/closest_pair.h"
#include "hierarchy/linkage/job.h"

namespace fastmva {

template <IfCrowded kIfCrowded = IfCrowded::kLayLines, class Clusters>
Merges merge_one_by_one(Clusters& clusters, Index count, const Shortlists& shortlists, Job& job) {
  return is_reducible(job.rule.method)
             ? follow_chain(clusters, count, job.limit, job.team)
             : join_closest_pairs<kIfCrowded>(clusters, count, shortlists, job.limit, job.team);
}

}  // namespace fastmva
