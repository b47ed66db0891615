#!/usr/bin/env bash
# The whole suite at the processor's best instruction set, and the kernel tests at each other one.
set -euo pipefail

runs=()
for level in $(python -c 'from fastmva._native._fastmva import LEVELS; print(*LEVELS[:-1])'); do
  (FASTMVA_SIMD=$level python -m pytest -q -m "kernel and not slow" | sed "s/^/$level: /") &
  runs+=($!)
done
for run in ${runs[@]+"${runs[@]}"}; do wait "$run"; done
python -c 'import fastmva; fastmva.show_config()'
python -m pytest -q
