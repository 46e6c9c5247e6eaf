"""Tiny models that can encode any text."""

from importlib.util import find_spec

import pytest

from catalog.core.spelling import spell_bytes
from tests.builders import tokenizer_json, write_files

needs_transformers = pytest.mark.skipif(not find_spec("transformers"), reason="no transformers")

MERGES = ["a b", "Ġ ab", "Ġ Ġ", "ab ab"]
WORDS = [*spell_bytes(bytes(range(256))), *(merge.replace(" ", "") for merge in MERGES)]
AB, SPACE_AB = 256, 257
GENERIC = {"tokenizer_class": "PreTrainedTokenizerFast"}


def saved(merges=MERGES, **keys):
    """A byte's id is its value."""
    return tokenizer_json(WORDS, merges=merges, **keys)


def byte_model(folder, merges=MERGES, settings=GENERIC, config=None, **keys):
    files = {"tokenizer.json": saved(merges, **keys), "tokenizer_config.json": settings}
    return write_files(folder, files | ({"config.json": config} if config else {}))


def word_model(folder):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ab", "##ab"]
    settings = {"tokenizer_class": "BertTokenizer"}
    return write_files(folder, {"vocab.txt": "\n".join(words), "tokenizer_config.json": settings})
