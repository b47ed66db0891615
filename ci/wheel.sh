#!/usr/bin/env bash
# Builds the sdist and a wheel from it, and installs the wheel in a clean environment.
source ci/common.sh

rm -rf dist
python -m build --quiet
install_and_run python dist/*-abi3-*.whl
