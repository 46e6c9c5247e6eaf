import json
import random

import pytest

from catalog import SourceError
from tests.loaders.engines.models import byte_model, needs_transformers, word_model

pytestmark = needs_transformers


@pytest.fixture
def text_file(tmp_path):
    def write(content, name="text.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize("engine", ["transformers", "tokenizers"])
def test_a_long_file_counts_as_one_text_whatever_the_model_saved(
    engines, tmp_path, text_file, engine
):
    parts = ["ab", "ababab", " ", "   ", "\r\n", "é", "😀", "<end>"]
    text = "".join(random.Random(0).choices(parts, k=170_000))
    keys = {"added": ["<end>"], "normalizer": {"type": "Prepend", "prepend": "ab"}}
    plain = byte_model(tmp_path / "plain", **keys)
    cutting = byte_model(
        tmp_path / "cutting",
        truncation={"max_length": 8, "stride": 0, "strategy": "LongestFirst"},
        padding={
            "strategy": "BatchLongest",
            "direction": "Right",
            "pad_to_multiple_of": 64,
            "pad_id": 0,
            "pad_type_id": 0,
            "pad_token": "<end>",
        },
        **keys,
    )
    reported = []

    (found,) = engines.count(
        text_file(text), model=cutting, engine=engine, progress=lambda *done: reported.append(done)
    )

    from tokenizers import Tokenizer

    size = len(text.encode())
    assert found.tokens == len(Tokenizer.from_file(str(plain / "tokenizer.json")).encode(text))
    assert (found.bytes, found.lost_share, found.drops_text) == (size, 0, False)
    assert len(reported) > 2 and reported[-1] == (size, size)


def test_models_that_lose_text_come_after_dearer_ones_that_keep_it(engines, tmp_path, text_file):
    drop = {"type": "Replace", "pattern": {"Regex": "[ก-๛]"}, "content": ""}
    byte_model(tmp_path / "m/bytes", merges=[])
    byte_model(tmp_path / "m/drops", normalizer=drop)
    byte_model(tmp_path / "m/merges")
    word_model(tmp_path / "m/words")

    found = {each.model: each for each in engines.count(text_file("ab ไทย"), model=tmp_path / "m")}

    assert [(name, each.tokens, each.drops_text) for name, each in found.items()] == [
        ("merges", 11, False),
        ("bytes", 12, False),
        ("drops", 2, True),
        ("words", 2, True),
    ]
    assert (found["drops"].unknown_share, found["drops"].lost_share) == (0, 0.75)
    assert (found["words"].unknown_share, found["words"].lost_share) == (0.5, 0.75)
    assert found["bytes"].bytes_per_token == 1


def test_the_unknown_token_spelt_out_is_not_lost(engines, tmp_path, text_file):
    (found,) = engines.count(text_file("AB [UNK]"), model=word_model(tmp_path / "m"))
    assert (found.tokens, found.unknown_share, found.lost_share) == (2, 0, 0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_files_add_up_in_any_unicode_encoding(engines, tmp_path, text_file, encoding):
    files = text_file("ab é\r\n".encode(encoding)), text_file("", "empty"), text_file("a", "more")
    (found,) = engines.count(*files, model=byte_model(tmp_path / "m"))
    assert (found.tokens, found.bytes) == (7, 8)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"caf\xe9 au lait", "not text in UTF-8"), (b"GGUF\x03\0\0\0", "not a text file")],
)
def test_a_file_that_is_not_text_is_refused(engines, tmp_path, text_file, content, cause):
    with pytest.raises(SourceError, match=f"text.txt: it is {cause}"):
        engines.count(text_file(content), model=byte_model(tmp_path / "m"))


def test_the_command(tokcat, tmp_path):
    options = "--model", tmp_path / "m", "--engine", "tokenizers"
    byte_model(tmp_path / "m/a")
    byte_model(tmp_path / "m/b")
    word_model(tmp_path / "m/words")

    rows = json.loads(tokcat("count", "-", *options, "-f", "json", input="ab ab").stdout)
    assert [(row["model"], row["tokens"], row["problem"]) for row in rows] == [
        ("a", 2, None),
        ("b", 2, None),
        ("words", None, "it has no tokenizer.json"),
    ]
    table = tokcat("count", "-", *options, input="ab ab").stdout.splitlines()
    assert table[1].split() == ["2", "2.50", "0", "0", "tokenizers", "a,", "b"]
    for wrong in (tmp_path / "none.txt", tmp_path / "m"):
        refused = tokcat("count", wrong, *options)
        assert refused.exit_code == 2 and refused.stderr.startswith(f"Error: {wrong}: ")


@pytest.mark.parametrize("engine", ["transformers", "tokenizers"])
def test_an_empty_text_has_no_tokens(engines, tmp_path, text_file, engine):
    model = byte_model(tmp_path / "m")
    (counted,) = engines.count(text_file(""), model=model, engine=engine)
    (encoded,) = engines.encode("", model=model, engine=engine)
    assert (counted.tokens, counted.problem) == (0, None)
    assert (encoded.ids, encoded.problem) == ((), None)
