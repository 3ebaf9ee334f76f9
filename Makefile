PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

TABLE ?= en_core_web_lg
WORK ?= $(HOME)/.cache/oov-vectors/benchmarks
JOBS ?=

.PHONY: demo test lint format benchmarks

demo: $(VENV)/.installed
	$(BIN)/python examples/demo.py

test: $(VENV)/.installed
	$(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist worksteal

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

format: $(VENV)/.installed
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

benchmarks: $(VENV)/.installed
	$(if $(DATA),,$(error Give the data sets' folder as DATA=DIR; see benchmarks/studies/reproducing.md))
	$(BIN)/python -m benchmarks $(JOBS) --data "$(DATA)" --table "$(TABLE)" --work "$(WORK)"
	$(BIN)/python -m benchmarks.publishing --work "$(WORK)"

COMPILED = $(shell find oov_vectors -name '*.pyx' -o -name '*.pxd' -o -name '*.h')

$(VENV)/.installed: pyproject.toml setup.py constraints.txt $(COMPILED)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
