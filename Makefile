PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test bounds check benchmark

run: .venv/installed
	$(BIN)/streamlit run dashboard/app.py

# The two workers fill two cores, and the libraries' own threads would spin waiting for each other.
test: .venv/installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

bounds: .venv/installed-dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest tests/scoring tests/search/test_pooled.py tests/search/test_paper.py

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks.peers

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("K2GA needs Python 3.15 or later: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable '.[dev]'
	touch $@ .venv/installed
