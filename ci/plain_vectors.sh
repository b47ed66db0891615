#!/usr/bin/env bash
# The kernel tests on the vector type that compilers without GCC's extensions get.
source ci/common.sh

FASTMVA_BUILD_LEVEL=baseline CXXFLAGS="-O3 -DFASTMVA_PLAIN_VECTORS" build_a_copy
FASTMVA_SIMD=baseline python -m pytest -q -m "kernel and not slow"
