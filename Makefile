PYTHON ?= python3
BIN := .venv/bin
SCREEN := $(if $(filter Linux,$(shell uname)),xvfb-run --auto-servernum --server-args="-screen 0 1280x720x24")

.PHONY: run test lint wheel-test benchmark benchmark-memory trained-lessons pictures installers test-windows test-linux
.PHONY: run-packages test-packages installers-packages wine-packages

run: .venv/run.stamp
	$(BIN)/nnsim

test: lint
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4

lint: .venv/test.stamp
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-test: .venv/test.stamp
	sh scripts/try-wheel.sh

benchmark: .venv/run.stamp
	$(BIN)/pip install --quiet --editable '.[benchmark]'
	$(BIN)/python benchmarks/peers.py
	$(SCREEN) $(BIN)/python benchmarks/launch.py
	$(SCREEN) $(BIN)/python benchmarks/frames.py
	$(SCREEN) $(BIN)/python benchmarks/frames.py lenet5
	$(SCREEN) $(BIN)/python benchmarks/responding.py
	$(SCREEN) $(BIN)/python benchmarks/stalls.py
	$(BIN)/python benchmarks/commands.py
	$(BIN)/python benchmarks/timeline.py
	$(BIN)/python benchmarks/importing.py
	$(BIN)/python benchmarks/marking.py
	$(BIN)/python benchmarks/learning.py
	$(BIN)/python benchmarks/defaults.py

benchmark-memory: .venv/run.stamp
	$(SCREEN) $(BIN)/python benchmarks/endurance.py lenet5
	$(SCREEN) $(BIN)/python benchmarks/endurance.py spirals

trained-lessons: .venv/run.stamp
	$(BIN)/python scripts/train_lessons.py

pictures: .venv/run.stamp
	$(BIN)/python scripts/make_pictures.py

installers: .venv/installers.stamp
	$(BIN)/python installers/build.py

test-windows: .venv/installers.stamp | wine-packages
	$(BIN)/python installers/build.py windows
	$(SCREEN) $(BIN)/python installers/try_windows.py

test-linux: .venv/installers.stamp | test-packages
	$(BIN)/python installers/build.py linux
	$(SCREEN) $(BIN)/python installers/try_linux.py

run-packages test-packages installers-packages wine-packages:
	@PYTHON=$(PYTHON) sh scripts/system-packages.sh $(@:-packages=)

$(BIN)/pip: | run-packages
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "nnsim needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml | $(BIN)/pip run-packages
	$(BIN)/pip install --editable .
	touch $@

.venv/test.stamp: pyproject.toml | $(BIN)/pip test-packages
	$(BIN)/pip install --editable '.[test]'
	touch $@ .venv/run.stamp

.venv/installers.stamp: .venv/run.stamp | installers-packages
	@command -v micromamba >/dev/null || { echo "This needs micromamba, which fetches Python for each system."; exit 1; }
	$(BIN)/pip install --editable '.[installers]'
	touch $@
