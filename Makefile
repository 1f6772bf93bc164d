PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint wheel-check bench generated

demo: $(VENV)/.installed
	$(BIN)/rubric-pipeline run
	@echo "Open $(CURDIR)/warehouse/panel/current/report.html"

test: $(VENV)/.installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: $(VENV)/.installed-dev
	PYTHON=$(BIN)/python bash .ci/wheel-check

# Every figure in the docs. BENCH=speed runs one script.
BENCH ?= speed interfaces daemon readers graders anchors corrected_rates drift kills
bench: $(VENV)/.installed-dev
	set -e; for name in $(BENCH); do echo "== $$name"; $(BIN)/python benchmarks/$$name.py; done

# The example's data and report, and the data dictionary.
generated: $(VENV)/.installed-dev
	$(BIN)/python tests/generated.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q rubric_pipeline assets
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q rubric_pipeline assets
	touch $@ $(VENV)/.installed
