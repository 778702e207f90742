# Each recipe line is one plain command, so that the make of macOS (3.81) runs it too.
PYTHON = python3

# Use the active conda environment if it was made from environment.yml, and .venv otherwise.
INSTALLED = "$${CONDA_PREFIX:-/nowhere}"/lib/python3*/site-packages/relative_belief_replication-*
ifneq ($(shell ls -d $(INSTALLED) 2>/dev/null),)
RUN = PYTHONPATH="$$PWD/src" JUPYTER_PREFER_ENV_PATH=1 "$$CONDA_PREFIX/bin/python"
INSTALL = @true
else
RUN = .venv/bin/python
INSTALL = @$(PYTHON) requirements/install.py
endif

COMPILE = uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate

.PHONY: help reproduce test site site-test lab bench notebooks pins
.NOTPARALLEL:  # the targets share one .venv

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-10s %s\n", $$1, $$2}' Makefile

reproduce: ## Run the notebooks; write the tables, the ledger, the figures and the report
	$(INSTALL) run
	$(RUN) -m replicate reproduce

test: ## Run ruff, mypy, import-linter, pytest and nbval
	$(INSTALL) test
	$(RUN) -m ruff check
	$(RUN) -m ruff format --check
	$(RUN) -m mypy
	$(RUN) -c "from importlinter.cli import lint_imports_command as lint; lint()" --no-logo
	$(RUN) -m pytest --numprocesses auto --dist worksteal
	$(RUN) -m pytest --nbval --nbval-current-env --numprocesses auto --dist loadscope notebooks

site: ## Build the article, the guides and the reference as a site, in site/
	$(INSTALL) site
	$(RUN) -m sphinx --quiet --fresh-env --fail-on-warning --conf-dir docs/site . site

site-test: site ## Test the site in Chromium, which must be installed, with the network blocked
	$(INSTALL) browser
	$(RUN) -m pytest docs/site/test_site.py

lab: ## Open the notebooks in JupyterLab
	$(INSTALL) lab
	$(RUN) -m jupyterlab notebooks

bench: ## Time the library beside the alternatives
	$(INSTALL) test
	$(RUN) -m benchmarks

notebooks: ## Run the notebooks in place, to refresh their stored outputs
	$(INSTALL) run
	$(RUN) -m replicate.paper.runner

pins: ## Bring requirements/ into line with pyproject.toml (needs uv)
	$(COMPILE) --output-file requirements/run.txt
	$(COMPILE) --output-file requirements/test.txt --extra test --constraint requirements/run.txt
	$(COMPILE) --output-file requirements/lab.txt --extra lab --constraint requirements/test.txt
	$(COMPILE) --output-file requirements/site.txt --extra site --constraint requirements/lab.txt
	$(COMPILE) --output-file requirements/browser.txt --extra browser --constraint requirements/site.txt --constraint requirements/test.txt
