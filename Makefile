PYTHON ?= python3
BIN := .venv/bin
# Three on two cores, since tests of servers spend time waiting.
PARALLEL := -n 3 --dist loadfile --no-loadscope-reorder

.PHONY: setup demo test quick test-lowest lint lock schema messages

setup: .venv/installed

.venv/bin/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | .venv/bin/pip
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[dev]"
	touch $@

demo: setup
	$(BIN)/foldwise run data/breast_cancer.csv --target diagnosis

# The tests fill the cores, and a library's idle threads would spin against them.
test quick test-lowest: export OMP_NUM_THREADS = 1

test: setup
	$(BIN)/pytest $(PARALLEL)

quick: setup
	$(BIN)/pytest -n 2 -q -m "not slow"

# Our own dependencies at their lower bounds; the tools and the libraries under test float.
test-lowest:
	uv venv --quiet --clear --python $(PYTHON) build/lowest
	uv pip compile --quiet --python $(PYTHON) --resolution lowest-direct --no-deps --extra dask \
		--output-file build/lowest/bounds.txt pyproject.toml
	uv pip install --quiet --compile-bytecode --python build/lowest --editable ".[dev]" \
		--constraint build/lowest/bounds.txt
	build/lowest/bin/pytest $(PARALLEL)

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

messages: setup
	$(BIN)/python -m evalcore.locale.extraction
