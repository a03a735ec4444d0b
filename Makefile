PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip --quiet
INSTALL := $(PIP) install --constraint constraints.txt --build-constraint constraints.txt
USER_BIN := build/user/bin
KERNELS := $(wildcard $(addprefix src/permsmith/_kernels/,*.py *.pxd *.h */*.pxd))
FUZZ_SECONDS ?= 180
FUZZ_TARGETS ?= $(filter-out __init__ harness,$(basename $(notdir $(wildcard fuzz/*.py))))
WINE_FOLDER ?= build/windows
PYTEST := $(BIN)/pytest -n auto --dist worksteal -rfEs
# Tests of text, files and processes, where a kernel sees only what other tests give it too.
FAR_FROM_KERNELS := $(addprefix tests/,app judge roster tables test_docs.py test_examples.py \
  test_files.py test_interruptions.py test_layers.py test_public_interface.py \
  test_docstrings.py test_windows.py)
KERNEL_TESTS := $(filter-out $(FAR_FROM_KERNELS),$(wildcard tests/test_*.py) \
  $(patsubst %/__init__.py,%,$(wildcard tests/*/__init__.py))) \
  tests/judge/test_checkers.py tests/judge/test_inputs.py \
  tests/roster/test_against_brute_force.py tests/roster/test_fairness.py
# The libraries that read users' files, and the tests of what we read with them.
READERS := chardet narwhals openpyxl python-calamine xlrd
READER_TESTS := tests/tables tests/shuffling \
  $(addprefix tests/roster/,test_doubts.py test_new_exports.py test_reading.py test_real_files.py)

# Without bytecode, each process of a test would compile every module anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo app build test test-slow test-checked test-newest test-sdist test-windows docs \
  constraints user-install bench fuzz clean

demo: build
	echo 5  5 0 0 2 4 | $(BIN)/permsmith solve gifts
	echo 7  3 4 6 5 7 1 2 | $(BIN)/permsmith solve classroom
	echo 4  10 20 70 30 | $(BIN)/permsmith solve hossa

app: .venv/app
	$(BIN)/permsmith app

build: .venv/built

test: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(PYTEST) -m 'not slow'

test-slow: .venv/dev
	$(PYTEST) -m slow

# The tests that reach kernels, on kernels that check every index.
test-checked: .venv/dev
	PERMSMITH_BUILD=checked $(INSTALL) --upgrade --no-deps --target build/checked/site .
	PERMSMITH_BUILD=checked PYTHONPATH=$(CURDIR)/build/checked/site $(PYTEST) -m 'not slow' $(KERNEL_TESTS)

test-newest: .venv/dev
	rm -rf build/newest
	$(PIP) install --target build/newest $(READERS)
	PYTHONPATH=$(CURDIR)/build/newest $(PYTEST) -m 'not slow' $(READER_TESTS)

test-sdist: user-install
	cd build/user && bin/python $(CURDIR)/tests/installed_copy.py

# The tests on a Windows Python. The script says what it needs.
test-windows: .venv/dev
	$(INSTALL) --group uv
	$(BIN)/python tools/under_wine.py $(WINE_FOLDER) -m pytest -n auto --dist worksteal -m 'not slow' -rfEs

docs: .venv/dev
	$(INSTALL) --group docs
	$(BIN)/mypy tools/site_pages.py
	$(BIN)/mkdocs build --strict

# Follows pyproject.toml, and keeps the versions that still fit. Delete the file to get the newest.
constraints: .venv/created
	$(PIP) install --group uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
	  --all-extras --group dev --group docs pyproject.toml --output-file constraints.txt

# What a user gets: the sdist, without extras, in an environment of its own.
user-install: .venv/dev
	rm -rf build/user build/sdist
	$(BIN)/python -m build --quiet --sdist --outdir build/sdist
	$(PYTHON) -m venv --without-pip build/user
	$(BIN)/python -m pip --quiet --python $(USER_BIN)/python install build/sdist/*.tar.gz

bench: user-install
	$(INSTALL) --group bench
	$(BIN)/python -m benchmarks.solve $(USER_BIN) --chart docs/images/solve.png
	$(BIN)/python -m benchmarks.families
	$(BIN)/python -m benchmarks.peers
	$(BIN)/python -m benchmarks.rules
	$(BIN)/python -m benchmarks.combined
	$(BIN)/python -m benchmarks.designs
	$(BIN)/python -m benchmarks.patterns
	$(BIN)/python -m benchmarks.small_calls
	$(BIN)/python -m benchmarks.judge
	$(BIN)/python -m benchmarks.rosters
	$(BIN)/python -m benchmarks.page
	$(BIN)/python -m benchmarks.tables
	$(BIN)/python -m benchmarks.scale

fuzz: .venv/dev
	$(INSTALL) --group fuzz
	PERMSMITH_BUILD=sanitized $(INSTALL) --upgrade --no-deps --target build/sanitized/site .
	for target in $(FUZZ_TARGETS); do \
	  LD_PRELOAD="$$($(BIN)/python -c 'import atheris; print(atheris.path())')/asan_with_fuzzer.so" \
	  ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc PYTHONPATH=build/sanitized/site \
	  $(BIN)/python -m fuzz.$$target -max_total_time=$(FUZZ_SECONDS) || exit 1; \
	done

clean:
	rm -rf .venv build src/*.egg-info src/permsmith/_kernels/*.so

.venv/created:
	$(PYTHON) -m venv .venv
	$(PIP) install --no-compile --constraint constraints.txt pip
	touch $@

# The import compiles the modules that are used, which is quicker than compiling all of NumPy.
.venv/built: .venv/created pyproject.toml constraints.txt setup.py $(KERNELS)
	$(INSTALL) --no-compile --editable .
	$(BIN)/python -c 'import permsmith.shuffling.job, permsmith.roster.jobs'
	touch $@

# pip finds permsmith installed, so it adds the extras and does not compile again.
.venv/app: .venv/created pyproject.toml constraints.txt | build
	$(INSTALL) 'permsmith[app]'
	touch $@

.venv/dev: .venv/created pyproject.toml constraints.txt | build
	$(INSTALL) 'permsmith[app,plot]' --group dev
	touch $@
