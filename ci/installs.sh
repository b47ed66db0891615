#!/usr/bin/env bash
# The other ways to install, and the one wheel on other versions. Run ci/wheel.sh first.
# PYTHONS lists the interpreters to try.
source ci/common.sh

install_and_run python dist/*.tar.gz
install_and_run python "git+file://$root"
for interpreter in ${PYTHONS:-python3.12 python3.13}; do
  install_and_run "$interpreter" dist/*.whl
done

echo "The suite on the oldest dependencies that pyproject.toml allows"
oldest=$(python -c '
import tomllib
print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"])' | sed 's/>=/==/g')
# shellcheck disable=SC2086
install_and_run python dist/*.whl $oldest pytest pandas polars scikit-learn matplotlib
# Left out are the comparisons with what the peers have changed since:
# - From 1.11 to 1.15, SciPy's yule truncates fractional weights (scipy/scipy#23110).
# - SciPy 1.13 lists kulczynski1 and sokalmichener, which 1.17 and fastmva do not have.
"$scratch/env/bin/python" -m pytest -q tests/{base,distance,hierarchy,ordination,partition,validation} \
  -k "not (agrees_with_scipy and yule or every_alias_of_scipy)"
