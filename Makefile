PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

WORK ?= $(HOME)/.cache/oov-vectors/$(shell git describe --always)
ARGS ?=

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
	$(if $(DATA),,$(error Give the data sets' folder as DATA=DIR; see benchmarks/reproducing.md))
	$(BIN)/python -m benchmarks --data "$(DATA)" --work "$(WORK)" $(ARGS)

COMPILED = $(shell find oov_vectors -name '*.pyx' -o -name '*.pxd' -o -name '*.h')

$(VENV)/.installed: pyproject.toml setup.py constraints.txt $(COMPILED)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
