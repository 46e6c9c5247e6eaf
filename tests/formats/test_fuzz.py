"""Any bytes give a result or a named problem, and any tokens come back as they went in."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.core.spelling import spell_bytes
from tests.builders import sentencepiece, tokenizer_json
from tests.formats.fuzz import check, fuzz
from tests.formats.samples import FILES, document, gguf, tiktoken

seeded = settings(derandomize=True, max_examples=60, deadline=None)


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_gives_a_result_or_a_named_problem(name):
    for seed in range(150):
        fuzz(name, seed)


@seeded
@given(st.binary())
def test_any_bytes_give_a_result_or_a_named_problem(data):
    for name in [*FILES, None]:
        check(name, data)


@seeded
@given(st.lists(st.text(min_size=1), min_size=1, unique=True))
def test_any_tokens_are_the_same_vocabulary_in_every_format(tokens):
    vocabularies = [
        document("vocab.json", {token: n for n, token in enumerate(tokens)}).vocabulary,
        document("tokenizer.json", tokenizer_json(tokens)).vocabulary,
        document("tokenizer.json", {"model": {"vocab": [[t, 0] for t in tokens]}}).vocabulary,
        document("tokenizer.model", sentencepiece(tokens)).pieces,
        document("a.gguf", gguf({"tokenizer.ggml.tokens": tokens})).vocabulary,
    ]
    assert len(set(vocabularies)) == 1
    assert vocabularies[0].tokens == tokens


@seeded
@given(st.lists(st.binary(min_size=1), min_size=1, unique=True))
def test_any_byte_strings_come_back_from_tiktoken(tokens):
    read = document("a.tiktoken", tiktoken(tokens))
    assert read.vocabulary.tokens == list(map(spell_bytes, tokens))
