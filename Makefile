PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable

.PHONY: demo test lint lock

demo: .venv/.installed
	$(BIN)/hearthbeat demo

test: .venv/.dev-installed
	$(BIN)/python -m pytest

lint: .venv/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml --output-file requirements.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/.dev-installed: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@ .venv/.installed
