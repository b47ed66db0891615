// The race among all candidates and their starts.
#pragma once

#include "partition/mixtures/api.h"

namespace fastmva::mixtures {

Index search(const Host& host, const MixtureSearch& options, MixtureReport* reports,
             const MixtureArrays& best);

}  // namespace fastmva::mixtures
