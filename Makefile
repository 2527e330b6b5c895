PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin

export DO_NOT_TRACK := 1

.PHONY: test lint lock

test: lint
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Rewrites the lock files from pyproject.toml.
lock: .venv/bin/uv
	$(COMPILE) --python-version 3.10 --extra duckdb pyproject.toml -o requirements/demo.txt
	$(COMPILE) --python-version 3.10 --extra duckdb --extra bigquery --group test pyproject.toml -o requirements/test.txt
	$(COMPILE) --python-version 3.12 --group baseline -o requirements/baseline.txt

COMPILE = $(BIN)/uv pip compile --quiet --universal --no-annotate --custom-compile-command "make lock"

.venv/bin/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv==0.14.0

.venv/installed: requirements/test.txt | .venv/bin/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -r $< -e .
	touch $@
