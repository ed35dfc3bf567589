PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# A worker for each core, so BLAS gets no threads of its own. tests/conftest.py forms the groups.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest \
	-n auto --dist loadgroup --no-loadscope-reorder
KERNEL_TESTS := $(addprefix tests/,alignment decoder enrich lattices lm phrases rescoring tuning)

.PHONY: demo install lint test test-bounds

install: $(VENV)/installed

$(VENV)/core: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/installed: $(VENV)/core
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

demo: $(VENV)/core
	$(BIN)/slt demo

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(PYTEST)

# Real corpora are left out: they would be slow, and the oracles' inputs have the edge cases.
test-bounds: install
	SLT_BOUNDSCHECK=1 SLT_SHARED=nowhere $(PYTEST) $(KERNEL_TESTS)
