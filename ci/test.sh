#!/usr/bin/env bash
# The whole suite at the processor's best instruction set, and the kernel tests at each other one.
set -euo pipefail

for level in $(python -c 'from fastmva._native._fastmva import LEVELS; print(*LEVELS[:-1])'); do
  echo "Kernel tests at $level"
  FASTMVA_SIMD=$level python -m pytest -q -m "kernel and not slow"
done
python -c 'import fastmva; fastmva.show_config()'
python -m pytest -q
