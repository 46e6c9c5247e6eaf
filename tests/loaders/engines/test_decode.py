import json
import re
from array import array
from collections import UserDict
from types import SimpleNamespace

import pytest

from catalog import UsageError
from tests.builders import lfs_pointer, write_files
from tests.loaders.engines.models import byte_model, needs_transformers
from tests.places import EXAMPLES

pytestmark = needs_transformers
CHAT = EXAMPLES / "acme/heron-chat"
TWO_ROWS = "These are 2 rows of ids"


def test_the_text_is_that_of_auto_tokenizer(engines):
    from transformers import AutoTokenizer

    for folder in sorted((EXAMPLES / "acme").iterdir()):
        referee = AutoTokenizer.from_pretrained(folder)
        encoded = referee(f"Hello ,  wörld{referee.all_special_tokens[0]} it's")
        (found,) = engines.decode(encoded, model=folder)
        assert found.text == referee.decode(encoded.input_ids)
        assert list(found.tokens) == referee.convert_ids_to_tokens(encoded.input_ids)
        kept = [id_ for id_, kind in zip(found.ids, found.kinds, strict=True) if kind == "ordinary"]
        assert referee.decode(kept) == referee.decode(found.ids, skip_special_tokens=True)


@pytest.mark.parametrize(
    "given",
    [
        "-100 97 98",
        "-100,97,\n 98,",
        "\N{MINUS SIGN}100, 97, 98",
        "[-100, 97, 98]",
        "(-100, 97, 98)",
        "[[-100   97\n   98]]",
        "tensor([[-100,   97,   98]], device='cuda:0', dtype=torch.int32)",
        "tensor([-100, 97, 98], device=cuda:0)",
        "array([[-100, 97, 98]], shape=(1, 3), dtype=int32)",
        "<tf.Tensor: shape=(1, 3), dtype=int32, numpy=\narray([[-100, 97, 98]], dtype=int32)>",
        "tf.Tensor([[-100 97 98]], shape=(1, 3), dtype=int32)",
        "[np.int64(-100), np.int64(97), tensor(98, device='cuda:1')]",
        "{'input_ids': tensor([[-100, 97, 98]], device='cuda:0'), 'attention_mask': [[1, 1, 1]]}",
        '{"decoder_input_ids": [5], "input_ids": [-100, 97, 98]}',
        "{input_ids: [-100, 97, 98], attention_mask: [1, ..., 1]}",
        "labels = [-100, 97, 98]",
        [-100, 97, 98],
        [(-100, 97, 98)],
        array("q", [-100, 97, 98]),
        UserDict(input_ids=[[-100, 97, 98]], attention_mask=[[1, 1, 1]]),
        SimpleNamespace(ids=[-100, 97, 98]),
        SimpleNamespace(numpy=lambda: array("q", [-100, 97, 98])),
    ],
)
def test_ids_are_taken_as_people_have_them(engines, given):
    (found,) = engines.decode(given, model=CHAT)
    assert found.ids == (-100, 97, 98)


def test_arrays_and_single_ids_are_taken(engines):
    import numpy

    row = numpy.array([[97, 98]])
    for given in (row, row[0], list(row[0]), {"input_ids": row}, repr(row), str(row)):
        assert engines.decode(given, model=CHAT)[0].ids == (97, 98)
    assert engines.decode(row[0, 0], model=CHAT)[0].ids == (97,)
    assert engines.decode([], model=CHAT)[0].text == ""


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("tensor([[1, 2,  ..., 8, 9]])", "Print `ids.tolist()`"),
        ("[[1, 2], [3, 4]]", TWO_ROWS),
        ("[[1]\n [2]]", TWO_ROWS),
        ('{"input_ids": [1]}\n{"input_ids": [2]}', TWO_ROWS),
        ([[1, 2], [3]], TWO_ROWS),
        ("{'labels': [1], 'mask': [1]}", "no input_ids among the keys (labels, mask)"),
        ("1 2 x: 3", "x is not a token id"),
        ("tensor([1., 2.])", "1. is not a token id"),
        ("1 \x1b[0m", '"\\x1b" is not a token id'),
        ("9" * 5000, "more than 18 digits"),
        ([10**30], "more than 18 digits"),
        ("[]", "No ids were given"),
        ([1.5], "1.5 is not a token id"),
        ([True], "True is not a token id"),
        (b"12", "is not a token id"),
        (None, "None is not a token id"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_what_is_not_one_row_of_ids_is_refused_with_its_cause(engines, given, cause):
    with pytest.raises(UsageError, match=re.escape(cause)):
        engines.decode(given, model=CHAT)


@pytest.mark.parametrize("engine", ["transformers", "tokenizers"])
def test_ids_without_a_token_are_marked_and_left_out(engines, tmp_path, engine):
    (found,) = engines.decode([-100, 97, -1, 2**40, 98], model=byte_model(tmp_path), engine=engine)
    assert (found.text, found.tokens) == ("ab", (None, "a", None, None, "b"))
    assert found.kinds == ("ignored", "ordinary", "no-token", "no-token", "ordinary")


def test_a_class_that_answers_any_id_is_not_believed(engines, tmp_path):
    write_files(tmp_path, {"tokenizer_config.json": {"tokenizer_class": "ByT5Tokenizer"}})
    (found,) = engines.decode([100, 2, 5000], model=tmp_path)
    assert (found.text, found.kinds) == ("a<unk>", ("ordinary", "special", "no-token"))


def test_the_command_shows_models_that_agree_together(tokcat, tmp_path):
    for name in ("one", "two"):
        byte_model(tmp_path / "m" / name)
    write_files(byte_model(tmp_path / "m/pointer"), {"tokenizer.json": lfs_pointer()})
    result = tokcat("decode", *["-100,"] * 4, "97", "27", "-7", "--model", tmp_path / "m")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert (result.exit_code, lines[0]) == (0, '"a\\x1b"')
    assert lines[1].endswith(": one, two")
    assert lines[3:5] == ["-100 97 27 -7", "ignored (4 times) no token"]
    assert "tokenizer.json is a Git LFS pointer" in lines
    assert tokcat("decode", "1", "--model", tmp_path / "m/pointer").exit_code == 1


def test_the_command_reads_standard_input(tokcat, tmp_path):
    result = tokcat("decode", "-", "-m", byte_model(tmp_path), "-f", "json", input="[97,\n98]\n")
    (row,) = json.loads(result.stdout)
    assert (row["text"], row["tokens"], row["problem"]) == ("ab", ["a", "b"], None)
