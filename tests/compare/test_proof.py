""" "Identical" and "yes" need everything that can change the ids of a text to be the same."""

import pytest

from catalog.core.spelling import spell_bytes
from tests.builders import ROLES, WORDS, added_token, tokenizer_json, write_files

GENERIC = {"tokenizer_class": "PreTrainedTokenizerFast", **ROLES}
MODEL = tokenizer_json()["model"]
SPECIAL = [{"id": number, **added_token(token)} for number, token in enumerate(WORDS[:4])]
WORD_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
METASPACE = {"type": "Metaspace", "replacement": "▁"}


def saved(**keys):
    return tokenizer_json(**{"added_tokens": SPECIAL, **keys})


def unigram(score):
    pieces = [[word, score if word == "ab" else -2.0] for word in WORDS]
    return saved(model={"type": "Unigram", "unk_id": 0, "vocab": pieces})


def template(*ids):
    single = [{"SpecialToken": {"id": str(i), "type_id": 0}} for i in ids]
    single.append({"Sequence": {"id": "A", "type_id": 0}})
    special = {str(i): {"id": str(i), "ids": [i], "tokens": [WORDS[i]]} for i in ids}
    return {"type": "TemplateProcessing", "single": single, "pair": [], "special_tokens": special}


@pytest.fixture
def verdicts(catalog, tmp_path):
    """A function that returns the verdicts of diff and compat, asked by path and by name."""

    def judge(a, b, settings_a=(), settings_b=()):
        for name, content, settings in (("a", a, settings_a), ("b", b, settings_b)):
            files = {"tokenizer.json": content, "tokenizer_config.json": GENERIC | dict(settings)}
            write_files(tmp_path / "models" / name, files)
        catalog.ingest(tmp_path / "models", jobs=1)
        found = catalog.diff("a", "b").verdict, catalog.compat("a", "b").verdict
        path = tmp_path / "models/a"
        assert (catalog.diff(path, "b").verdict, catalog.compat(path, "b").verdict) == found
        assert bool(catalog.compat("a")) == (found[1] == "yes")
        return found

    return judge


@pytest.mark.parametrize(
    "other",
    [
        saved(model=MODEL | {"ignore_merges": True}),
        saved(model=MODEL | {"unk_token": "<unk>"}),
        saved(model=MODEL | {"a_key_of_next_year": 1}),
        saved(a_stage_of_next_year={"type": "Stem"}),
        saved(truncation={"max_length": 4, "strategy": "LongestFirst", "stride": 0}),
        saved(post_processor=template(3)),
        saved(added_tokens=[*SPECIAL, {"id": 4, **added_token("a", special=False)}]),
        saved(added_tokens=[*SPECIAL[:3], SPECIAL[3] | {"lstrip": True}]),
        saved(added_tokens=SPECIAL[:3]),
    ],
)
def test_whatever_may_change_ids_is_a_difference(verdicts, other):
    assert verdicts(saved(), other) == ("same-ids", "unknown")


def test_scores_count_by_value(verdicts):
    assert verdicts(unigram(-1.0), unigram(-1)) == ("identical", "yes")
    assert verdicts(unigram(-1.0), unigram(-9.0)) == ("same-ids", "unknown")


@pytest.mark.parametrize(
    ("settings", "verdict"),
    [
        ({"split_special_tokens": True}, "unknown"),
        ({"a_setting_of_next_year": 1}, "unknown"),
        ({"add_bos_token": "a"}, "unknown"),
        ({"split_special_tokens": False, "padding_side": "left", "stride": 0}, "yes"),
    ],
)
def test_a_setting_counts_unless_it_is_known_to_be_harmless(verdicts, settings, verdict):
    assert verdicts(saved(), saved(), {}, settings) == ("same-ids", verdict)


def test_a_post_processor_that_inserts_nothing_is_none(verdicts):
    pair = [{"Sequence": {"id": text, "type_id": number}} for number, text in enumerate("AB")]
    idle = saved(post_processor=template() | {"pair": pair})
    assert verdicts(saved(), idle) == ("identical", "yes")


def test_bos_is_left_aside_for_data(verdicts):
    assert verdicts(saved(), saved(post_processor=template(1))) == ("same-ids", "yes")


def test_a_class_that_drops_a_step_is_a_difference(verdicts, catalog):
    steps = [{"type": "Digits", "individual_digits": True}, saved()["pre_tokenizer"]]
    digits = saved(pre_tokenizer={"type": "Sequence", "pretokenizers": steps})
    assert verdicts(digits, digits, {}, {"tokenizer_class": "GPT2Tokenizer"})[1] == "unknown"
    assert "pre_tokenizer in transformers 5" in [c.key for c in catalog.diff("a", "b").changes]


def test_unk_has_no_effect_where_every_byte_has_a_token(verdicts):
    words = [*dict.fromkeys([*WORDS, *spell_bytes(bytes(range(256)))])]
    plain = saved(words=words)
    with_unk = plain | {"model": plain["model"] | {"unk_token": "<unk>"}}
    assert verdicts(plain, with_unk)[1] == "yes"


@pytest.mark.parametrize(
    ("content", "settings", "why"),
    [
        (saved(model=MODEL | {"dropout": 0.1}), {}, "at random"),
        (saved(), {"auto_map": {"AutoTokenizer": ["own.Own", None]}}, "custom code"),
    ],
)
def test_what_cannot_be_compared_is_named(verdicts, catalog, content, settings, why):
    assert verdicts(content, content, settings, settings) == ("same-ids", "unknown")
    assert why in catalog.compat("a", "b").reason
    assert why in catalog.diff("a", "b").not_compared[0]


def second_version(pattern, behavior=None, **keys):
    split = {"type": "Split", "pattern": pattern}
    return saved(
        version="2.0",
        role_to_token=None,
        pre_tokenizer=split | ({"behavior": behavior, "invert": False} if behavior else {}),
        **keys,
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            saved(
                pre_tokenizer={"type": "ByteLevel", "add_prefix_space": True},
                post_processor={"type": "BertProcessing", "cls": ["<s>", 1], "sep": ["</s>", 2]},
            ),
            second_version(
                {"Regex": {"pattern": WORD_PATTERN, "syntax": "fancy_regex"}},
                piece_normalizer={"type": "PrefixSpace"},
                model=MODEL | {"byte_level": True},
                post_processor={
                    "type": "TemplateProcessing",
                    "single": [{"ids": [1]}, {"seq": "A"}, {"ids": [2]}],
                    "pair": [
                        *({"ids": [1]}, {"seq": "A"}, {"ids": [2]}),
                        *({"seq": "B", "type_id": 1}, {"ids": [2], "type_id": 1}),
                    ],
                },
            ),
        ),
        (
            saved(
                pre_tokenizer={
                    "type": "Sequence",
                    "pretokenizers": [{"type": "WhitespaceSplit"}, METASPACE],
                }
            ),
            second_version(
                {"String": "▁"},
                "MergedWithNext",
                piece_normalizer=METASPACE
                | {"prepend": "always", "whitespace_match": "any_unicode"},
                model=MODEL | {"byte_level": False},
            ),
        ),
    ],
)
def test_version_2_equals_the_file_that_it_was_saved_from(verdicts, first, second):
    assert verdicts(first, second) == ("identical", "yes")
    assert verdicts(first, second | {"piece_normalizer": None}) == ("same-ids", "unknown")


def test_a_loader_that_takes_only_one_is_named(verdicts, catalog):
    assert verdicts(saved(), saved(), {}, {"tokenizer_class": "TokenizersBackend"})[1] == "yes"
    assert "only a is known to load in transformers 4" in catalog.compat("a", "b").reason
    assert (
        "their ids in transformers 4, where only a is known to load"
        in catalog.diff("a", "b").not_compared
    )
