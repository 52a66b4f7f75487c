# Each target sets up what it needs in .venv, without root. The tests also use PyBullet, whose wheels end at 3.11.
PYTHON ?= $(shell command -v python3.11 || command -v python3)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test acceptance check docs

demo: $(VENV)/core
	$(BIN)/pyrua demo $(ARGS)

test: $(VENV)/test
	$(BIN)/python -m pytest -n auto --dist loadfile $(ARGS)

acceptance: $(VENV)/test
	$(BIN)/python -m pytest -m acceptance -rP $(ARGS)
	$(BIN)/pyrua bench

check: $(VENV)/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/dev
	$(BIN)/sphinx-build -W --keep-going -q docs docs/_build

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/core: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/test $(VENV)/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable '.[$(@F)]'
	touch $@
