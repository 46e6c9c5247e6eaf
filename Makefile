PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# The tests hold our verdicts against both versions of transformers, which cannot share an environment.
BOTH_VERSIONS = TOKCAT_TEST_TRANSFORMERS_4=$(CURDIR)/.venv-4/bin/python
WITH_MISTRAL_COMMON = PYTHONPATH=$(CURDIR)/.venv-extra/mistral-common

# These run again beside transformers 4, which needs an older huggingface_hub.
BESIDE_VERSION_4 = tests/sources/test_hub.py tests/loaders/engines/test_encode.py tests/loaders/engines/test_count.py

.PHONY: demo test test-quick test-oldest mutation lint docs benchmark lock

# Some of the examples are broken on purpose, so ingest ends with status 1: done, with bad news.
demo: $(VENV)/.installed
	$(BIN)/tokcat ingest examples || [ $$? -eq 1 ]
	$(BIN)/tokcat shared pad

test: $(VENV)/.installed-dev .venv-4/.installed .venv-extra/.installed
	$(BOTH_VERSIONS) $(BIN)/pytest -n auto
	.venv-4/bin/pytest $(BESIDE_VERSION_4)
	PYTHONPATH=$(CURDIR)/.venv-extra/tokenizers-1 $(BIN)/pytest tests/loaders/test_any_tokenizers.py
	$(WITH_MISTRAL_COMMON) $(BIN)/pytest tests/loaders/engines/test_mistral_common.py
	$(WITH_MISTRAL_COMMON) .venv-4/bin/pytest tests/loaders/engines/test_mistral_common.py

test-quick: $(VENV)/.installed-dev
	$(BIN)/pytest -n auto @tests/slow.txt

mutation: $(VENV)/.installed-dev .venv-4/.installed
	$(BOTH_VERSIONS) $(BIN)/python -m tests.mutation $(OPTIONS)

test-oldest: $(VENV)/.installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-oldest
	$(BIN)/uv pip install --quiet --python .venv-oldest --resolution lowest-direct -e '.[test]'
	.venv-oldest/bin/pytest -n auto

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 catalog
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin catalog
	$(BIN)/lint-imports

docs: $(VENV)/.installed-dev
	$(BIN)/python -m docs.generate

benchmark: $(VENV)/.installed-dev
	$(BIN)/python -m benchmarks

lock: $(VENV)/.installed-dev
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements.lock -e .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements.lock -e '.[dev]'
	@touch $@

.venv-4/.installed: pyproject.toml | $(VENV)/.installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-4
	$(BIN)/uv pip install --quiet --python .venv-4 -e . transformers==4.57.6 pytest sentencepiece tiktoken
	@touch $@

# transformers cannot run with tokenizers 1.x, and loads other classes beside mistral-common.
# So each lies in a folder of its own, which only its tests have on their path.
.venv-extra/.installed: pyproject.toml | $(VENV)/.installed-dev
	$(BIN)/uv pip install --quiet --python $(BIN)/python --target .venv-extra/tokenizers-1 --no-deps 'tokenizers>=1,<2'
	$(BIN)/uv pip install --quiet --python $(BIN)/python --target .venv-extra/mistral-common mistral-common
	@touch $@
