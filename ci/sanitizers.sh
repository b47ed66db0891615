#!/usr/bin/env bash
# The kernel tests under GCC's sanitizers: `address,undefined` or `thread`.
source ci/common.sh

export CXXFLAGS="-O1 -g1 -fsanitize=$1 -fno-sanitize-recover=all" LDFLAGS="-fsanitize=$1"
FASTMVA_BUILD_LEVEL=$(python -c 'from fastmva._native._fastmva import LEVEL; print(LEVEL)') build_a_copy
runtime=libasan.so tests=()
if [[ $1 == thread ]]; then
  # polars cannot be imported under ThreadSanitizer.
  runtime=libtsan.so tests=(-k thread $(grep -rl "def test.*thread" tests | xargs grep -L polars))
fi
# The interpreter is not instrumented, so the runtime, and the C++ library that it hooks, go first.
LD_PRELOAD="$(g++ -print-file-name=$runtime) $(g++ -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 TSAN_OPTIONS=halt_on_error=1 \
  OPENBLAS_NUM_THREADS=1 \
  "$(python -c 'import sys; print(sys.executable)')" -m pytest -q --capture=sys \
  -m "kernel and not slow" "${tests[@]}"
