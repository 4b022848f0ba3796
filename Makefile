PYTHON ?= python3
BIN := .venv/bin
VENV := .venv/installed
# Limit `make notebooks` to some chapters with CHAPTERS=book/spectra/first-spectrum.md
CHAPTERS ?=
# With EXECUTE=1 it also runs those whose code has not changed.
EXECUTE ?=
# How many variants of each paper `make assessment SEED=...` draws. SEED has no default.
VARIANTS ?= 4
COURSE := $(BIN)/python -m tools.course
# The matrices here are small, and BLAS threads would only compete with the chains.
export OPENBLAS_NUM_THREADS ?= 1
# A notebook's kernel would obey this setting, and then show no figures.
unexport MPLBACKEND

UV := $(BIN)/uv --no-python-downloads
# `make test-newest` takes this Python from conda-forge, unless NEWEST_PYTHON names an interpreter.
NEWEST_VERSION := 3.15
CONDA := .venv/conda-$(NEWEST_VERSION)
NEWEST_PYTHON ?= $(CONDA)/bin/python
FROM_CONDA := $(filter $(CONDA)/bin/python,$(NEWEST_PYTHON))
# The tests that lean most on other packages: input, files, plots and every documented example.
VERSION_TESTS := $(addprefix tests/test_,$(addsuffix .py,answers containers docstrings estimates \
	exercises explore input installing questions saving stored_fits))

.PHONY: book site lint notebooks lab clean
.PHONY: test test-full test-release test-studies test-lowest test-newest
.PHONY: course syllabus workshop slides students projects assessment pdf
# The targets share _build, and the checks for system packages must come before any slow step.
.NOTPARALLEL:

book: $(VENV)
	$(BIN)/jupyter-book build . --warningiserror --keep-going --all

# The PDF takes longest, so it is typeset while the rest is made.
site: require-course slides students
	$(MAKE) pdf & pdf=$$!; \
		WITH_KIT=1 $(MAKE) syllabus workshop projects book; made=$$?; \
		wait $$pdf && exit $$made
	rm -rf _build/html/course
	cp -R _build/course _build/html/course

course: require-course syllabus workshop slides students projects pdf

syllabus workshop projects: require-handouts
	$(COURSE) $@

slides students: $(VENV)
	$(COURSE) $@

pdf: require-pdf
	$(COURSE) $@

assessment: require-handouts
	$(COURSE) $@ --variants $(VARIANTS)

require-%: $(VENV)
	@$(COURSE) require $*

test: lint
	$(BIN)/pytest -n 2
	$(BIN)/pytest -n 2 --dist loadscope --nbval --nbval-current-env book

test-full: test-release test-studies

# One process for each set of versions, side by side, so that each compiles its kernels once.
test-release: $(FROM_CONDA) site
	$(BIN)/pytest -n 2 -m "slow and not study"
	$(MAKE) test-lowest & lowest=$$!; \
		$(MAKE) test-newest; newest=$$?; \
		wait $$lowest && exit $$newest

test-studies: $(VENV)
	$(BIN)/pytest -n 2 -m study

# Each environment has its own compiled code, which numba would otherwise overwrite or share.
test-lowest test-newest: export NUMBA_CACHE_DIR = $(CURDIR)/.venv/$@/numba

# The versions are fixed first, so that the tests' own packages cannot raise them.
test-lowest: $(VENV)
	$(UV) venv --clear --python 3.11 .venv/$@
	$(UV) pip compile --quiet --python .venv/$@ --resolution lowest-direct pyproject.toml \
		--output-file .venv/$@/lowest.txt
	$(UV) pip install --python .venv/$@ --requirements .venv/$@/lowest.txt --group test
	.venv/$@/bin/pytest $(VERSION_TESTS)

# h5py has no wheel for this Python yet. It is built against HDF5_DIR, unoptimised to save time.
# A cached build would look for HDF5 in whichever clone made it.
test-newest: $(VENV) $(FROM_CONDA)
	$(UV) venv --clear --python "$(NEWEST_PYTHON)" .venv/$@
	CFLAGS=-O0 $(if $(FROM_CONDA),HDF5_DIR="$(abspath $(CONDA))") \
		$(UV) pip install --python .venv/$@ --requirements pyproject.toml --group test --no-cache
	.venv/$@/bin/pytest $(VERSION_TESTS)

$(CONDA)/bin/python:
	@command -v micromamba >/dev/null || { \
		echo "Install micromamba, or name an interpreter: NEWEST_PYTHON=python$(NEWEST_VERSION)"; \
		exit 1; } >&2
	micromamba create --quiet --yes --prefix ./$(CONDA) --override-channels --channel conda-forge \
		python=$(NEWEST_VERSION) hdf5

lint: $(VENV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check conftest.py spectral tests tools benchmarks
	$(BIN)/mypy

notebooks: $(VENV)
	$(BIN)/python tools/notebooks.py $(if $(EXECUTE),--execute) $(CHAPTERS)

lab: $(VENV)
	$(BIN)/jupyter lab book

clean:
	rm -rf _build

$(VENV): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	touch $@
