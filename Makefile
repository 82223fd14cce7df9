PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test quick lint lock schema

setup: .venv/installed

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[dev]"
	touch $@

demo: setup
	$(BIN)/foldwise run data/breast_cancer.csv --target diagnosis

test: setup
	$(BIN)/pytest -n 2 --dist loadfile

quick: setup
	$(BIN)/pytest -n 2 -q -m "not slow"

# mypy cannot follow an editable install, so it gets the installed layout as links.
lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typing/foldwise
	ln -sfn ../../../flows build/typing/foldwise/flows
	ln -sfn ../../../tasks build/typing/foldwise/tasks
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. The lock holds names and versions only, for every platform and supported Python.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header \
		--no-annotate --output-file requirements.lock pyproject.toml

schema: setup
	$(BIN)/python -m evalcore.spec.schema > docs/spec.schema.json
