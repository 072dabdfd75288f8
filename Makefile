PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable

.PHONY: demo test lint lock model add-on
HOME_ASSISTANT := 2026.12.4
AXE := 4.14.1

demo: .venv/.installed
	$(BIN)/hearthbeat demo

# The tests already fill the cores, and further threads would only spin.
test: .venv/.dev-installed
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 3 --dist loadfile

lint: .venv/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# CASAS is a folder of labelled homes and TIHM its Activity.csv, which docs/validation.md names.
model: .venv/.installed
	$(BIN)/hearthbeat train $(CASAS)/hh* --no-own --out src/hearthbeat/activities
	$(BIN)/hearthbeat train $(TIHM) $(CASAS)/hh* --verdict --out src/hearthbeat/detectors
	$(BIN)/hearthbeat train $(TIHM) $(CASAS)/hh* --stillness --out src/hearthbeat/watch

# A real Home Assistant for the tests, with the Python that it needs. Needs micromamba.
.home-assistant: | $(BIN)/python
	rm -rf $@.partial
	micromamba create --yes --quiet --prefix $(CURDIR)/$@.partial --channel conda-forge python=3.14 uv
	$@.partial/bin/uv pip install --quiet --python $@.partial/bin/python homeassistant==$(HOME_ASSISTANT)
	$@.partial/bin/uv pip install --quiet --python $@.partial/bin/python \
		--constraint $@.partial/lib/python3.14/site-packages/homeassistant/package_constraints.txt \
		SQLAlchemy fnv-hash-fast psutil-home-assistant
	mv $@.partial $@

# The accessibility checker that the browser tests run. Needs npm.
.axe:
	npm install --silent --no-package-lock --ignore-scripts --prefix $@ axe-core@$(AXE)

# A folder that Home Assistant builds as a local add-on.
add-on:
	rm -rf dist/add-on && mkdir -p dist && cp -r deploy/add-on dist/
	git ls-files src pyproject.toml requirements.lock README.md LICENSE | tar -cT - | tar -xC dist/add-on
	sed '/^# The add-on/,$$d' Dockerfile > dist/add-on/Dockerfile
	printf '%s\n' 'COPY start.py /' 'CMD ["python", "-u", "/start.py", "--host", "0.0.0.0"]' >> dist/add-on/Dockerfile

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml --output-file requirements.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/.dev-installed: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@ .venv/.installed
