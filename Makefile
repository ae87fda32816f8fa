# Needs only Python 3.11+ and make. If uv is not on PATH, it is installed privately in .uv.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.uv/bin/uv)
RUN := $(UV) run --locked
# Many containers set this, and every notebook's Python would then compile lib again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: book read test lint lab refresh links pdf bench mutants seeds

book: $(UV)
	$(RUN) jupyter-book build .

read: book
	$(RUN) ols-mle serve _build/html

test: $(UV)
	$(RUN) pytest -n auto $(ONLY)

lint: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

lab: $(UV)
	$(RUN) jupyter lab chapters

refresh: $(UV)
	$(RUN) ols-mle refresh $(ONLY)

links: $(UV)
	$(RUN) ols-mle links

pdf: $(UV)
	$(RUN) jupyter-book build . --builder pdflatex

# These two variables pin OpenBLAS to older, slower kernels.
bench: $(UV)
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(RUN) --group bench python -m tests.benchmarks
	$(RUN) ols-mle refresh chapters/appendix/accuracy_and_speed.ipynb

mutants: $(UV)
	$(RUN) python -m tests.robustness.mutants

seeds: $(UV)
	$(RUN) python -m tests.robustness.seeds

.uv/bin/uv:
	$(PYTHON) -m venv .uv
	.uv/bin/python -m pip install --quiet "uv>=0.14,<0.15"
