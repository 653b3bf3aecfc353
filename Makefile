PYTHON ?= python3
BIN := .venv/bin
MEMBERS := g6-core g6-code g6-navigator g6-synth
PLUGINS := $(patsubst %/pyproject.toml,%,$(wildcard plugins/*/pyproject.toml))
METADATA := pyproject.toml $(addsuffix /pyproject.toml,$(MEMBERS) $(PLUGINS))
# Every local distribution is named in one command, so that none is looked up on an index.
INSTALL := $(BIN)/python -m pip install --quiet $(addprefix -e ./,$(MEMBERS))
# Editable installs are not compiled, and Python may have been told not to cache bytecode itself.
COMPILE := $(BIN)/python -m compileall -q $(addsuffix /src,$(MEMBERS) $(PLUGINS))
SUITE := --numprocesses auto --dist loadfile --ignore tests/installs --ignore tests/stacks
NODE_MODULES := $(if $(shell command -v npm),tests/node/node_modules)

.PHONY: run test test-quick test-slow test-installs test-versions test-stacks lint bench docs

run: .venv/for-run
	@$(if $(ARGS),$(BIN)/g6 $(ARGS),$(BIN)/python examples/refactor_over_mcp.py)

test: .venv/for-test $(NODE_MODULES)
	$(BIN)/pytest $(SUITE) -m "not slow"

# Each member's main job, for a first answer while you work.
QUICK := tests/core/test_ops.py tests/code/rename tests/code/project/test_ops.py tests/code/restructuring/test_cases.py \
	tests/code/synthesizer/test_examples_check.py tests/navigator/test_check.py tests/navigator/test_scripts.py \
	tests/synth/test_selfcheck.py tests/test_public_surface.py

test-quick: .venv/for-test
	$(BIN)/pytest $(SUITE) -m "not slow" $(QUICK)

test-slow: .venv/for-test $(NODE_MODULES)
	$(BIN)/pytest $(SUITE) -m slow

test-installs: .venv/for-test $(NODE_MODULES)
	$(BIN)/pytest --numprocesses auto tests/installs

# Refactoring depends on each Python's grammar and bytecode; the rest is run at the two ends.
test-versions: .venv/for-test $(NODE_MODULES)
	.ci/on-wheels 3.12 lowest $(SUITE) -m "not slow"
	.ci/on-wheels 3.13 newest $(SUITE) -m "not slow" tests/code --ignore tests/code/synthesizer
	.ci/on-wheels 3.14 newest $(SUITE) -m "not slow"

test-stacks: .venv/for-test $(NODE_MODULES)
	@for stack in $(or $(addprefix tests/stacks/,$(NAME)),$(dir $(wildcard tests/stacks/*/requirements.txt))); do \
		.ci/on-stack $$stack || exit; \
	done

lint: .venv/for-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/for-bench
	$(BIN)/python benchmarks/$(or $(NAME),startup).py $(ARGS)

docs: .venv/for-test
	cd tests && ../$(BIN)/python -m support.reference && ../$(BIN)/python -m support.surface

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("G6 needs Python 3.11 or later: make PYTHON=...")'
	@$(PYTHON) -m venv .venv

.venv/for-run: $(METADATA) | $(BIN)/python
	@echo "Setting up .venv" >&2
	@$(INSTALL) -e ".[mcp]" >&2
	@$(COMPILE) >&2
	@touch $@

.venv/for-test: $(METADATA) | $(BIN)/python
	$(INSTALL) $(addprefix -e ./,$(PLUGINS)) -e ".[test]"
	$(COMPILE)
	@touch $@ .venv/for-run

.venv/for-bench: .venv/for-test
	$(INSTALL) -e ".[bench]"
	@touch $@

tests/node/node_modules: tests/node/package.json
	cd tests/node && npm install --no-package-lock --no-audit --no-fund
	@touch $@
