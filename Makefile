PYTHON ?= python3
# auto, cpu or cuda
TORCH ?= auto
BIN := .venv/bin
BENCH := OPENBLAS_NUM_THREADS=1 $(BIN)/python -m

.PHONY: run demo test lint format bench

run: .venv/.installed
	@$(BIN)/winnow run

demo: .venv/.installed
	@$(BIN)/winnow demo

# Three workers on two cores, since a test spends a third of its time waiting.
test: lint
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 3 --dist loadfile

# DATA names data set folders to take the posts from. The default is the demo's samples.
bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks.speed.argus
	$(BIN)/python -m benchmarks.speed.embedding $(DATA)
	$(BENCH) benchmarks.speed.feed_request $(DATA)
	$(BENCH) benchmarks.speed.growth $(DATA)
	$(BENCH) benchmarks.speed.taps --collecting $(DATA)
	$(BENCH) benchmarks.speed.taps --worker $(DATA)
	$(BENCH) benchmarks.speed.taps --worker --collecting $(DATA)
	$(BENCH) benchmarks.speed.starting $(DATA)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.installed-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) deploy/install.py --check
	$(PYTHON) -m venv .venv >&2
	$(BIN)/python deploy/install.py --torch $(TORCH) -e .
	@touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/python deploy/install.py --torch $(TORCH) -e '.[dev]'
	@touch $@
