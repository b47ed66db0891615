#!/usr/bin/env bash
set -euo pipefail

ruff check
ruff format --check
mypy
cython-lint fastmva/_native/*.pyx fastmva/_native/*.pxd
find src_c -type f -exec clang-format --dry-run --Werror {} +
