PYTHON ?= python3
VENV ?= build/venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
PYTEST_ARGS ?=
export PYTHONWARNINGS := ignore:DSA is deprecated

.PHONY: help demo sandbox test lint unit integration live benchmark mutants package matrix reference picture clean

help: ## List the targets
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile | expand -t 14

demo: $(VENV)/.sandbox ## A pass, a rack that is scaled, rolled and patched, and a bad image, on a throwaway API server
	@$(BIN)/python -m tests.sandbox demo

sandbox: $(VENV)/.sandbox ## Leave that cluster running until Ctrl-C
	@$(BIN)/python -m tests.sandbox serve

test: lint unit integration live ## Lint, and all the tests

lint: $(VENV)/.tests ## ruff, mypy, import-linter and ansible-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	@$(BIN)/python -m tests.sandbox.environment
	PATH="$(abspath $(BIN)):$$PATH" ANSIBLE_COLLECTIONS_PATH="$(CURDIR)/collections:$(CURDIR)/build/others" ansible-lint

unit: $(VENV)/.tests ## The unit tests alone
	$(BIN)/pytest -q tests/unit $(PYTEST_ARGS)

integration: $(VENV)/.tests ## The tests on a real API server; KARPENTER_CRDS=folder picks the CRDs
	@$(BIN)/python -m tests.sandbox.binaries
	$(BIN)/pytest -q -n 2 --dist worksteal tests/integration $(PYTEST_ARGS)

live: $(VENV)/.tests ## The tests beside a running Karpenter; skipped unless KARPENTER_BINARY names it
	$(BIN)/pytest -q -n 2 --dist worksteal tests/live $(PYTEST_ARGS)

benchmark: $(VENV)/.tests ## Speed and memory, beside their yardsticks
	$(BIN)/python -m tests.benchmark $(BENCHMARK_ARGS)

mutants: $(VENV)/.tests ## Break each safety rule in turn, and see a test fail
	$(BIN)/python -m tests.mutants

package: $(VENV)/.tests ## Build the collection; run galaxy-importer, antsibull-docs and ansible-test sanity
	$(BIN)/python -m tests.package

matrix: $(VENV)/.tests ## The tests on the oldest and the newest versions that we support
	$(BIN)/python -m tests.matrix

reference: $(VENV)/.tests ## Write the modules' return values and the roles' variables from their sources
	$(BIN)/python -m tests.reference

picture: $(VENV)/.tests ## Draw the README's picture of the status page again
	$(BIN)/python -m tests.status.picture

clean: ## Remove everything that was downloaded or built
	rm -rf build collections .ansible .hypothesis .ruff_cache

$(VENV)/.sandbox: tests/sandbox/requirements.txt meta/ee-requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 10) and "Python 3.10 or later is needed: make PYTHON=python3.12")'
	@echo "Installing Ansible and the Kubernetes client into $(VENV) (once, about a minute)..."
	@$(PYTHON) -m venv $(VENV)
	@$(PIP) -r tests/sandbox/requirements.txt
	@touch $@

$(VENV)/.tests: $(VENV)/.sandbox tests/requirements.txt tests/other_collections.py
	@echo "Installing the test tools into $(VENV) (once, a minute or two)..."
	@$(PIP) -r tests/requirements.txt
	@$(BIN)/python -m tests.other_collections
	@touch $@
