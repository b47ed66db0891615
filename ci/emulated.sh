#!/usr/bin/env bash
# Kernel tests on an x86-64 without AVX2 and on Arm, under qemu-user. For an x86-64 Debian 12 with
# qemu-user, g++-aarch64-linux-gnu and mmdebstrap.
source ci/common.sh

# Emulation is slow, so it gets a few of the kernel tests of each file.
python -m pytest --collect-only -q -m "kernel and not slow" -k "not thread and not several" \
  tests/{distance,hierarchy,ordination,partition,validation} | grep :: | awk 'NR % 13 == 1' > "$scratch/tests"
tests=(-q "@$scratch/tests")
interpreter=$(python -c 'import sys; print(sys.executable)')

echo "x86-64 without AVX2"
python -m pip install --quiet --target "$scratch/old" "polars[rtcompat]"
env -u OPENBLAS_CORETYPE PYTHONPATH="$scratch/old" \
  qemu-x86_64 -cpu Nehalem "$interpreter" -m pytest "${tests[@]}"

echo "Arm"
mmdebstrap --quiet --variant=extract --architectures=arm64 --include=python3,libstdc++6 \
  bookworm "$scratch/arm" ${APT_SOURCES:-}
python -m pip install --quiet --target "$scratch/packages" --only-binary=:all: --python-version 3.11 \
  --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 \
  numpy scipy threadpoolctl narwhals psutil tqdm pytest pandas polars scikit-learn matplotlib
_PYTHON_HOST_PLATFORM=linux-aarch64 CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ \
  LDCXXSHARED="aarch64-linux-gnu-g++ -shared" build_a_copy
env -u OPENBLAS_CORETYPE PYTHONPATH="$scratch/packages" \
  qemu-aarch64 -cpu neoverse-n1 -L "$scratch/arm" "$scratch/arm/usr/bin/python3" -m pytest "${tests[@]}"
