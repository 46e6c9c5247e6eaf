import re
from dataclasses import astuple

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from catalog import Catalog, UnknownModelError, UsageError
from tests.builders import WORDS, tokenizer_json, write_files, write_model

ODD = ["a_b", "a%b", "A\0b", "\0", "a\nb", "ÄB", "aab", "[bold]"]


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    """Models that share lists, shadow base tokens, or have no vocabulary."""
    root = tmp_path_factory.mktemp("varied")
    write_model(root / "base", [*WORDS, *ODD])
    write_model(root / "copy", [*WORDS, *ODD])
    write_model(root / "tuned", [*WORDS, *ODD], added=["<a>", "b\0a"], pad_token="ab")
    write_model(root / "other", [*reversed(WORDS), "ba"], added=["a_b"])
    write_files(root / "bare", {"added_tokens.json": {"<a>": 900, "ab": 901}})
    with Catalog(root / "catalog.db") as catalog:
        catalog.ingest(root, jobs=1)
        yield catalog


def hits(catalog, *args, **options):
    return [(hit.model, hit.id, hit.token) for hit in catalog.search(*args, **options)]


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=HealthCheck)
@given(
    text=st.text("ab_%<\0\nAä", max_size=3) | st.sampled_from(WORDS + ODD),
    exact=st.booleans(),
    regex=st.booleans(),
    ignore_case=st.booleans(),
    token_id=st.none() | st.integers(0, 18),
    flag=st.sampled_from([None, "added", "special"]),
    model=st.sampled_from([None, "tuned", "b*"]),
)
def test_search_gives_the_rows_of_the_view_that_match(
    varied, text, exact, regex, ignore_case, token_id, flag, model
):
    pattern = re.compile(re.escape(text), re.IGNORECASE if ignore_case else 0)
    query = f"select * from tokens where model glob :m and {flag or 1} order by model, id"
    expected = [
        tuple(row)
        for row in varied.sql(query, {"m": model or "*"})
        if (pattern.fullmatch if exact else pattern.search)(row.token)
        and token_id in (None, row.id)
    ]
    found = varied.search(
        pattern.pattern if regex else text,
        exact=exact,
        regex=regex,
        ignore_case=ignore_case,
        id=token_id,
        model=model,
        **({flag: True} if flag else {}),
    )
    assert found.total == len(expected)
    assert [astuple(hit) for hit in found] == expected


def test_search_by_role(varied):
    assert hits(varied, "ab", role="pad") == [("tuned", 6, "ab")]
    assert [model for model, *_ in hits(varied, role="pad_token", id=3)] == ["base", "copy"]


def test_search_says_how_many_vocabularies_it_could_not_look_in(varied):
    assert varied.search("zzz").unknown == 1


def test_search_needs_something_to_look_for(varied):
    with pytest.raises(UsageError, match="Say what to look for"):
        varied.search()
    with pytest.raises(UsageError, match="not a valid regular expression"):
        varied.search("(", regex=True)
    with pytest.raises(UsageError, match="No model has a role 'padd'"):
        varied.search(role="padd")


def test_tokens_of_one_model(varied):
    def listed(**options):
        return [(token.id, token.token) for token in varied.tokens("tuned", **options)]

    assert listed() == list(enumerate([*WORDS, *ODD, "<a>", "b\0a"]))
    assert listed(ids=range(4, 6)) == [(4, "a"), (5, "b")]
    assert [token for _, token in listed(special=True, ids=range(3, 18))] == ["ab", "<a>"]
    assert (17, "<a>") in listed(added=True)
    assert (4, "a") not in listed(added=True)


def test_a_stream_cannot_be_read_after_its_catalog_is_closed(varied):
    with Catalog(varied.path) as catalog:
        stream = catalog.tokens("base")
        assert next(stream).id == 0
    with pytest.raises(UsageError, match="closed"):
        next(stream)


@pytest.fixture
def spellings(catalog, tmp_path):
    root = tmp_path / "models"
    write_model(root / "bytes", [*WORDS, "Ã©tÃ©", "Ġhellos"])
    metaspace = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"}
    pieces = tokenizer_json(
        ["<unk>", "▁hello", "hello", "été", "<0x0A>"],
        merges=(),
        pre_tokenizer=metaspace,
        decoder=metaspace,
    )
    write_files(root / "pieces", {"tokenizer.json": pieces})
    wordpiece = {
        "vocab.txt": "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nhello\n##hello\n",
        "tokenizer_config.json": {"tokenizer_class": "BertTokenizer"},
    }
    write_files(root / "wordpiece", wordpiece)
    clip = {
        "vocab.json": {"hello": 0, "hello</w>": 1, "<|startoftext|>": 2, "<|endoftext|>": 3},
        "merges.txt": "#version: 0.2\n",
        "tokenizer_config.json": {"tokenizer_class": "CLIPTokenizer"},
    }
    write_files(root / "clip", clip)
    catalog.ingest(root)
    return catalog


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" hello", ["Ġhello", "hello</w>", "▁hello", "hello"]),
        ("hello", ["hello", "hello", "hello", "##hello"]),
        ("été", ["Ã©tÃ©", "été"]),
        ("\n", ["<0x0A>"]),
    ],
)
def test_decoded_search_knows_each_spelling(spellings, text, expected):
    assert [hit.token for hit in spellings.search(text, decoded=True, exact=True)] == expected


def test_decoded_search_for_a_part_or_a_pattern(spellings):
    assert hits(spellings, " hell", decoded=True, model="bytes") == [
        ("bytes", 7, "Ġhello"),
        ("bytes", 10, "Ġhellos"),
    ]
    assert [t for *_, t in hits(spellings, "^É", decoded=True, regex=True, ignore_case=True)] == [
        "Ã©tÃ©",
        "été",
    ]


def test_search_does_not_answer_for_a_misspelt_model(varied):
    with pytest.raises(UnknownModelError, match="Did you mean tuned"):
        varied.search("a", model="tunde")
    assert hits(varied, "a", model="nobody*") == []


def test_search_by_role_counts_the_models_whose_role_is_unknown(varied):
    assert varied.search(role="pad").unknown == 1
