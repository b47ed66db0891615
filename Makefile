# Each target makes the virtual environment that it needs, so a fresh clone needs no other set-up.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
export PATH := $(abspath $(BIN)):$(PATH)
SOURCES := setup.py $(shell find src_c -type f) $(wildcard fastmva/_native/*.p[yx][xd])

.PHONY: build demo test lint format docs bench check-wheel check-full clean

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1"

$(VENV)/built: pyproject.toml $(SOURCES) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/group-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --group $*
	touch $@

build: $(VENV)/built

demo: build
	$(BIN)/python examples/demo.py

test: build $(VENV)/group-test
	ci/test.sh

lint: build $(VENV)/group-test $(VENV)/group-lint
	ci/lint.sh

format: $(VENV)/group-lint
	$(BIN)/ruff format
	$(BIN)/ruff check --fix
	$(BIN)/clang-format -i $(shell find src_c -type f)

docs: build $(VENV)/group-test $(VENV)/group-docs
	$(BIN)/sphinx-build --quiet --fail-on-warning docs build/docs

# For example: make bench ONLY=linkage/average
bench: build $(VENV)/group-test $(VENV)/group-bench
	$(BIN)/python -m asv_bench.compare "$(ONLY)"
	$(BIN)/python -m asv_bench.survey "$(ONLY)"

check-wheel: $(VENV)/group-test
	ci/wheel.sh

# docs/architecture.md lists what this needs.
check-full: lint test docs check-wheel $(VENV)/group-slow
	$(BIN)/python -m pytest -q -m slow
	ci/installs.sh
	ci/plain_vectors.sh
	ci/sanitizers.sh address,undefined
	ci/sanitizers.sh thread
	ci/emulated.sh

clean:
	rm -rf $(VENV) build dist *.egg-info fastmva/_native/*.so
