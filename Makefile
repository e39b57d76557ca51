PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install
# The browser tests run axe-core. Without npm, those that need it are skipped.
AXE_VERSION := 4.14.1
AXE := $(if $(shell command -v npm),.venv/.has-axe-$(AXE_VERSION))

.PHONY: demo dev test lint

demo: .venv/.has-product
	$(BIN)/reportgen run configs/penguins.yaml --out output/penguins

dev: .venv/.has-dev

# The tests' processes fill the cores, so further threads of BLAS or OpenMP would only spin.
test: .venv/.has-dev $(AXE)
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-axe-$(AXE_VERSION): | $(BIN)/python
	npm install --silent --prefix .venv --no-save --no-package-lock --ignore-scripts axe-core@$(AXE_VERSION)
	touch $@

.venv/.has-product: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.has-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@ .venv/.has-product
