PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check --constraint constraints.txt

PLATFORMS ?= linux-x64 windows-x64 macos-arm64
PYTHONS ?= 3.11 3.13
BLENDER ?= $(or $(abspath $(wildcard ../shared/tools/blender)),blender)
SMART_SOCKETS_DATA ?= ../shared/data
FURNITURE ?= $(SMART_SOCKETS_DATA)/furniture
DEVICE ?= cpu
ENGINES_PYTHON ?= python3.12

.PHONY: demo test lint test-install test-window test-engines fuzz bench extension pictures

demo: $(VENV)/.product
	$(BIN)/smart-sockets export sample_scenes/living_room.glb --out build/demo

# The tests start hundreds of processes. Where bytecode is not kept, each would compile Warp's source and ours again.
test: $(VENV)/.development
	PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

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

test-window: $(VENV)/.development
	BLENDER="$(BLENDER)" $(BIN)/python -m pytest -m window -rP

# Newton pins an older MuJoCo and SuperDex needs Python 3.12, so they get an environment of their own.
# It lacks what other tests import, so only the files with such a test are opened.
test-engines: .venv-engines/.ready
	.venv-engines/bin/python -m pytest -m engines $$(grep -rl --include='test_*.py' mark.engines tests)

.venv-engines/.ready: pyproject.toml
	$(ENGINES_PYTHON) -m venv .venv-engines
	.venv-engines/bin/python -m pip install --quiet --editable '.[newton,usd]' newton-usd-schemas pytest hypothesis psutil
	.venv-engines/bin/python -m pip install --quiet --no-deps superdex-physics==1.0.1 superdex-physics-fp64==1.0.1
	touch $@

# Damaged files for every reader, for ten minutes. It is no part of CI.
fuzz: $(VENV)/.development
	OMP_NUM_THREADS=1 $(BIN)/python tests/fuzz.py $(FUZZ)

bench: $(VENV)/.development
	$(INSTALL) --editable '.[bench]'
	$(BIN)/python benchmarks/bench.py "$(FURNITURE)" --device $(DEVICE)

extension: | $(BIN)/python
	$(BIN)/python .ci/build_extension.py --platforms $(PLATFORMS) --pythons $(PYTHONS)

# The manual's screenshots, from a Blender in which the extension is installed. It needs Xvfb and ImageMagick.
pictures:
	xvfb-run -a -s '-screen 0 1600x1000x24' "$(BLENDER)" --enable-event-simulate \
		--python tests/window_pictures.py -- "$(CURDIR)/docs/pictures"
	xvfb-run -a -s '-screen 0 1600x1000x24' "$(BLENDER)" --enable-event-simulate \
		"$(SMART_SOCKETS_DATA)/characters/mpfb_rigify_control.blend" \
		--python tests/window_character.py -- --fine sample_scenes/living_room.glb "$(CURDIR)/docs/pictures"
	xvfb-run -a -s '-screen 0 1600x1000x24' "$(BLENDER)" --enable-event-simulate --python tests/window_teaching.py \
		-- --pictures "$(CURDIR)/docs/pictures" sample_scenes/utility_room.glb "$$(mktemp -d)"
	xvfb-run -a -s '-screen 0 1280x860x24' "$(BLENDER)" --enable-event-simulate \
		--python tests/window_joints.py -- "$(CURDIR)/docs/pictures"
	xvfb-run -a -s '-screen 0 1600x1000x24' "$(BLENDER)" --enable-event-simulate --python tests/window_doors.py \
		-- "$(CURDIR)/docs/pictures" sample_scenes/kitchen.glb
	xvfb-run -a -s '-screen 0 1600x1000x24' "$(BLENDER)" --enable-event-simulate --python tests/window_shot.py \
		-- "$(CURDIR)/docs/pictures" sample_scenes/dinner.glb "$(SMART_SOCKETS_DATA)/characters"
	$(BIN)/python tests/readme_picture.py "$(SMART_SOCKETS_DATA)" docs/pictures/people.jpg

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Smart Sockets needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(VENV)/.development: $(VENV)/.product
	$(INSTALL) --editable '.[dev]'
	touch $@
