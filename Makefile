PYTHON ?= python3
MARKS := not slow
BIN := .venv/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check install --quiet
INSTALL := $(PIP)

# uv saves over a minute but ignores pip's settings, such as a mirror, so it has to be asked for.
ifeq ($(INSTALLER),uv)
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python
INSTALL_NEEDS := $(BIN)/uv
endif

# Tests start many processes, and each would compile the same code again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: schema fuzz install run test test-slow test-all timings test-installs test-scaling soak lint pytest bench eval format

install: .venv/.development

# With exec, the signals that make passes on reach the server and not a shell.
run: .venv/.runtime
	@exec $(BIN)/minutebook up $(ARGS)

test: .venv/.development
	@$(MAKE) --no-print-directory -j2 lint pytest

test-slow:
	@$(MAKE) --no-print-directory pytest MARKS=slow

test-all:
	@$(MAKE) --no-print-directory test MARKS=

timings:
	@$(MAKE) --no-print-directory pytest MARKS= ARGS=--list-slow

test-installs: .venv/.development
	$(BIN)/pytest -rs tests/installs $(ARGS)

test-scaling: .venv/.development
	$(BIN)/pytest -rs tests/scaling $(ARGS)

soak: .venv/.development
	$(BIN)/pytest -rs -s tests/soak $(ARGS)

# Loading the settings generates secrets, so the checks that do get a throw-away home.
lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/djlint --check --lint templates
	$(BIN)/lint-imports
	export MINUTEBOOK_HOME="$$(mktemp -d)" DATABASE_URL= && \
		trap 'rm -rf "$$MINUTEBOOK_HOME"' EXIT && \
		$(BIN)/mypy && \
		$(BIN)/python manage.py makemigrations --check --dry-run

# Three workers suit two cores, as the browser and server tests spend time waiting.
pytest: .venv/.development
	$(BIN)/pytest -n 3 -m "$(MARKS)" $(ARGS)

bench: .venv/.development
	$(BIN)/python -m tests.benchmarks $(ARGS)

schema: .venv/.development
	$(BIN)/python -m tests.compatibility

fuzz: .venv/.development
	FUZZ_EXAMPLES=$(or $(EXAMPLES),200) FUZZ_SEED=$(or $(SEED),1) $(BIN)/pytest tests/fuzzing $(ARGS)

eval: .venv/.runtime
	@$(BIN)/minutebook evaluate_model $(ARGS)

format: .venv/.development
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/djlint --reformat --quiet --warn templates

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' || { \
		echo "Minutebook needs Python 3.11 to 3.14, and $(PYTHON) is another or missing." >&2; \
		echo "Name another one like this: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; \
		exit 1; }
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/pip
	$(PIP) uv==0.13.15

.venv/.runtime: requirements.txt pyproject.toml client/pyproject.toml | $(BIN)/pip $(INSTALL_NEEDS)
	@echo "Installing Minutebook into .venv. The first time takes a minute or two."
	@$(INSTALL) -r requirements.txt
	@$(INSTALL) --no-deps --editable . --editable ./client
	@touch $@

.venv/.development: requirements-dev.txt .venv/.runtime
	$(INSTALL) --no-compile -r requirements.txt -r requirements-dev.txt
	@touch $@
