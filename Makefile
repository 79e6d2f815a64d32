PYTHON ?= python3
BIN := .venv/bin
BENCH := OPENBLAS_NUM_THREADS=1 $(BIN)/python -m

.PHONY: run demo test lint format bench

run: .venv/.installed
	@$(BIN)/winnow run

demo: .venv/.installed
	@$(BIN)/winnow demo

test: lint
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile

# DATA names data set folders to take the posts from. The default is the demo's samples.
bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks.argus
	$(BIN)/python -m benchmarks.embedding $(DATA)
	$(BENCH) benchmarks.feed_request $(DATA)
	$(BENCH) benchmarks.growth $(DATA)
	$(BENCH) benchmarks.taps --collecting $(DATA)
	$(BENCH) benchmarks.taps --worker $(DATA)
	$(BENCH) benchmarks.taps --worker --collecting $(DATA)
	$(BENCH) benchmarks.starting $(DATA)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.installed-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

# pip gets no standard input, which belongs to a piped demo.
.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Winnow needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -c constraints.txt -e . </dev/null >&2
	@touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/pip install -c constraints.txt -e '.[dev]' </dev/null >&2
	@touch $@
