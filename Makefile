PYTHON_VERSION := $(shell cat .python-version)
BIN := .venv/bin

# uv creates .venv, and downloads the interpreter if the machine lacks it. Where uv is not on PATH,
# it is installed in .uv, by the pip of PYTHON, which may be any Python 3.
PYTHON ?= python3
LOCAL_UV := $(if $(shell uv --version 2>/dev/null),,.uv/bin/uv)
UV := $(or $(LOCAL_UV),uv)
INSTALL := $(UV) pip install --python $(BIN)/python --compile-bytecode

.PHONY: run test lint lint-static
.DELETE_ON_ERROR:

# NEURAL=1 adds the extra `neural`: see docs/encoders.md. PARSER=1 adds `parser`: see docs/analysers.md.
WITH_PARSER := $(filter-out 0,$(PARSER))
EXTRAS := $(if $(filter-out 0,$(NEURAL)),.venv/.neural) $(if $(WITH_PARSER),.venv/.parser)
# The tests of spaCy need real pipelines. Without micromamba they are skipped, unless CI is set.
PIPELINES := $(if $(and $(WITH_PARSER),$(shell command -v micromamba)),.pipelines/.installed)

run: .venv/.run $(EXTRAS)
	$(BIN)/python manage.py serve --demo $(ARGS)

# The tests that use a database run again on PostgreSQL, if it is installed: see tests/support/postgres.py.
test: lint $(EXTRAS) $(PIPELINES)
	$(BIN)/python -m tests.support.chromium
	$(BIN)/python -m compileall -q annotation disambig wsdsite
	DATABASE_URL= $(BIN)/pytest -n 2 --dist worksteal $(ARGS)
	$(BIN)/python -m tests.support.postgres -n 2 --dist worksteal $(ARGS)

# mypy loads the settings, which would otherwise create the user's data folder.
lint: .venv/.test lint-static
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/djlint templates --lint --check
	SENSELOOM_HOME=.mypy_cache/home $(BIN)/mypy
	$(BIN)/lint-imports

ifneq ($(shell command -v npm),)
lint-static: node_modules/.package-lock.json
	npm run --silent lint
else
lint-static:
	@echo "Scripts and styles were not checked: Biome needs Node.js 26, with npm, on PATH."
	@test -z "$(CI)"
endif

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund

.uv/bin/uv:
	sh scripts/install-uv.sh "$(PYTHON)" .uv

# An environment of another Python, or whose interpreter is gone, is replaced.
VENV_VERSION := $(shell $(BIN)/python -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null)
ifneq ($(VENV_VERSION),$(PYTHON_VERSION))
.PHONY: .venv/pyvenv.cfg
endif

.venv/pyvenv.cfg: | $(LOCAL_UV)
	$(UV) venv --clear --seed --python $(PYTHON_VERSION) .venv

.venv/.run: requirements.txt .venv/pyvenv.cfg | $(LOCAL_UV)
	$(INSTALL) --quiet -r requirements.txt
	@touch $@

.venv/.test: requirements.txt requirements-dev.txt .venv/pyvenv.cfg | $(LOCAL_UV)
	$(INSTALL) --quiet -r requirements-dev.txt
	@touch $@ .venv/.run

.venv/.neural: pyproject.toml .venv/pyvenv.cfg | $(LOCAL_UV)
	$(INSTALL) -r pyproject.toml --extra neural $(TORCH)
	@touch $@

.venv/.parser: pyproject.toml .venv/pyvenv.cfg | $(LOCAL_UV)
	$(INSTALL) --quiet -r pyproject.toml --extra parser
	@touch $@

# Only the pipelines' data, without conda-forge's own Python and spaCy.
.pipelines/.installed:
	micromamba create --quiet --yes --no-deps --prefix "$(CURDIR)/.pipelines" --channel conda-forge \
		spacy-model-en_core_web_sm=3.8 spacy-model-zh_core_web_sm=3.8
	@touch $@
