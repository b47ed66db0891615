# Sourced by the scripts that try fastmva outside the checkout.
set -euo pipefail

root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# install_and_run PYTHON REQUIREMENT...: runs the main job in a clean environment.
install_and_run() {
  "$1" -m venv --clear "$scratch/env"
  "$scratch/env/bin/python" -m pip install --quiet "${@:2}"
  (cd "$scratch" && env/bin/python "$root/ci/main_job.py")
}

# Copies the checkout to $scratch/tree, enters it, and compiles there with the caller's CXXFLAGS.
build_a_copy() {
  mkdir "$scratch/tree"
  git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$scratch/tree"
  cd "$scratch/tree"
  python setup.py --quiet build_ext --inplace
}
