PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip --quiet
USER_BIN := build/user/bin
KERNELS := $(wildcard $(addprefix src/permsmith/_kernels/,*.py *.pxd */*.pxd))
FUZZ_SECONDS ?= 180

.PHONY: demo build test test-checked test-sdist user-install bench fuzz clean

demo: build
	echo 5  5 0 0 2 4 | $(BIN)/permsmith solve gifts
	echo 7  3 4 6 5 7 1 2 | $(BIN)/permsmith solve classroom
	echo 4  10 20 70 30 | $(BIN)/permsmith solve hossa

build: .venv/built

test: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/pytest -n auto

# The tests again, on kernels that check every index.
test-checked: .venv/dev
	PERMSMITH_BUILD=checked $(PIP) install --upgrade --no-deps --target build/checked/site .
	PERMSMITH_BUILD=checked PYTHONPATH=$(CURDIR)/build/checked/site $(BIN)/pytest -n auto tests

test-sdist: user-install
	cd build/user && bin/python $(CURDIR)/tests/installed_copy.py

# What a user gets: the sdist, without extras, in an environment of its own.
user-install: .venv/dev
	rm -rf build/user build/sdist
	$(BIN)/python -m build --quiet --sdist --outdir build/sdist
	$(PYTHON) -m venv --without-pip build/user
	$(BIN)/python -m pip --quiet --python $(USER_BIN)/python install build/sdist/*.tar.gz

bench: user-install
	$(BIN)/python -m benchmarks.solve $(USER_BIN) --chart docs/images/solve.png
	$(BIN)/python -m benchmarks.families
	$(BIN)/python -m benchmarks.rules
	$(BIN)/python -m benchmarks.patterns
	$(BIN)/python -m benchmarks.small_calls
	$(BIN)/python -m benchmarks.judge
	$(BIN)/python -m benchmarks.rosters
	$(BIN)/python -m benchmarks.scale

fuzz: .venv/dev
	$(PIP) install --group fuzz
	PERMSMITH_BUILD=sanitized $(PIP) install --upgrade --no-deps --target build/sanitized/site .
	for target in integer_text parameters judge_text people draws delivery; do \
	  LD_PRELOAD="$$($(BIN)/python -c 'import atheris; print(atheris.path())')/asan_with_fuzzer.so" \
	  ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc PYTHONPATH=build/sanitized/site \
	  $(BIN)/python -m fuzz.$$target -max_total_time=$(FUZZ_SECONDS) || exit 1; \
	done

clean:
	rm -rf .venv build src/*.egg-info src/permsmith/_kernels/*.so

.venv/created:
	$(PYTHON) -m venv .venv
	$(PIP) install --upgrade 'pip>=25.1'
	touch $@

.venv/built: .venv/created pyproject.toml setup.py $(KERNELS)
	$(PIP) install --editable .
	touch $@

.venv/dev: .venv/created pyproject.toml | build
	$(PIP) install --editable '.[roster,plot]' --group dev
	touch $@
