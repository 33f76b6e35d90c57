PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint test-install

demo: $(VENV)/.product
	$(BIN)/smart-sockets export sample_scenes/living_room.glb --out build/demo

test: $(VENV)/.development
	$(BIN)/python -m pytest

# mypy finds a package by its folder's name, so it is shown this one through a link.
lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p $(VENV)/typing && ln -sfn "$(CURDIR)" $(VENV)/typing/smart_sockets
	cd $(VENV)/typing && ../bin/mypy --config-file smart_sockets/pyproject.toml --exclude '/(build|tests)/' \
		--package smart_sockets
	MYPYPATH=$(VENV)/typing $(BIN)/mypy sample_scenes benchmarks

# Installs a built wheel, and the last commit by its git URL, each into a new environment.
test-install: $(VENV)/.development
	$(BIN)/python -m pytest -m install

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Smart Sockets needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(VENV)/.development: $(VENV)/.product
	$(INSTALL) --editable '.[dev]'
	touch $@
