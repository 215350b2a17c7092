# Every target sets up what it needs in .venv. Only Python 3.11 or later and make are assumed.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOCK := requirements.lock

PACKAGE := $(BIN)/graphfield
TOOLS := $(VENV)/$(LOCK)

.PHONY: demo test lint format docs bench bench-peers figures lock

demo: | $(PACKAGE)
	$(BIN)/python examples/demo.py

test: $(TOOLS)
	$(BIN)/python -m pytest -n 2 $(ARGS)

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy src
	$(BIN)/lint-imports

format: $(TOOLS)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

docs: $(TOOLS)
	$(BIN)/mkdocs build --strict

bench: $(TOOLS)
	$(BIN)/python -m benchmarks $(ARGS)

bench-peers: $(TOOLS)
	$(BIN)/python -m benchmarks.peers $(ARGS)

figures: $(TOOLS)
	$(BIN)/python -m experiments $(ARGS)

# Run after changing a dependency. Pins stay where they can; ARGS=--upgrade moves them all.
# setuptools is left to each Python, which may bring its own.
lock: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --quiet \
		--no-emit-package setuptools --no-annotate --custom-compile-command "make lock" \
		--output-file $(LOCK) $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# The install is editable, so it is made once and follows the source from then on.
$(PACKAGE): | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint $(LOCK) --editable .

# pip leaves alone whatever is already at its pinned version.
$(TOOLS): $(LOCK) | $(PACKAGE)
	$(BIN)/python -m pip install --quiet --requirement $(LOCK)
	cp $(LOCK) $@
