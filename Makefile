PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint reference

demo: $(VENV)/installed
	$(BIN)/gramlet run colloc child-directed -o demo --force

test: $(VENV)/installed-for-tests
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m pytest -q tests/runtime/engine \
		--ignore tests/runtime/engine/test_exactness.py

lint: $(VENV)/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(VENV)/installed
	$(BIN)/python docs/generate_reference.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/installed-for-tests: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[test,lint]'
	touch $@
