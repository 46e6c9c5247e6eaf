"""Each count leads to its models and their causes, and an empty search to one that finds some."""

import json

import pytest

from tests.builders import ROLES, WORDS, lfs_pointer, write_files, write_model

MISSING = "the vocabulary is missing"
POINTER = "tokenizer.json is a Git LFS pointer"


@pytest.fixture
def mixed(catalog, tmp_path):
    root = tmp_path / "models"
    for name in "a", "b":
        write_model(root / name, added=["<é>"], chat_template=name)
    write_model(root / "alone", pad_token="</s>")
    write_model(root / "padless", pad_token=None)
    config = {"tokenizer_config.json": {"tokenizer_class": "PreTrainedTokenizerFast", **ROLES}}
    for number in range(3):
        write_files(root / f"bare-{number}", config)
    write_files(root / "pointer", config | {"tokenizer.json": lfs_pointer()})
    catalog.ingest(root, jobs=1)
    return catalog


def test_unknown_models_come_with_their_causes(mixed):
    causes = {**{f"bare-{n}": MISSING for n in range(3)}, "pointer": POINTER}
    assert mixed.search("a").unknown_models == causes
    assert mixed.search("a", decoded=True).unknown_models == causes
    assert mixed.models(has_token="a", limit=1).unknown_models == causes
    assert mixed.families().unknown_models == causes
    assert mixed.tokens("pointer").unknown_models == {"pointer": POINTER}
    for found in mixed.models(pad_id=3, eos_id=2), mixed.search(role="pad"):
        assert (found.unknown, list(found.unknown_models)) == (4, list(causes))
        assert POINTER in found.unknown_models["pointer"]


@pytest.mark.parametrize("command", [["search", "hello"], ["models", "--has-token", "a"]])
def test_a_table_names_some_and_an_option_lists_all(mixed, tokcat, command):
    shown = tokcat(*command).stdout
    assert f"3 models, because {MISSING}: bare-0, bare-1 and 1 more\n" in shown
    assert f"1 model, because {POINTER}: pointer\n" in shown and "Add --unknown" in shown
    listed = json.loads(tokcat(*command, "--unknown", "-f", "json").stdout)
    assert listed[2:] == [
        {"model": "bare-2", "cause": MISSING},
        {"model": "pointer", "cause": POINTER},
    ]
    assert tokcat(*command, "--unknown").stdout == tokcat("models", "--unknown").stdout


def test_shared_names_the_models_that_are_in_no_group(mixed, tokcat):
    found = mixed.shared("pad")
    assert [(m.model, m.id) for m in found.alone_models] == [("alone", 2)]
    assert [(m.model, m.source) for m in found.none_models] == [
        ("padless", "tokenizer_config.json")
    ]
    shown = tokcat("shared", "pad").stdout
    assert "1 model shares its pad id with no other, as far as is known: alone (2)\n" in shown
    assert "1 model has no pad token: padless\n" in shown and "--others unknown" in shown
    for kind, last in ("alone", "alone"), ("none", "padless"), ("unknown", "pointer"):
        assert last in tokcat("shared", "pad", "--others", kind).stdout
        listed = json.loads(tokcat("shared", "pad", "--others", kind, "-f", "json").stdout)
        assert (len(listed), listed[-1]["model"]) == (getattr(found, kind), last)


@pytest.mark.parametrize("role", ["pad", "eos", "sep", "additional"])
@pytest.mark.parametrize(
    "options",
    [{}, {"by": "token"}, {"source": "config"}, {"id": 0}, {"with_model": "summary-lora"}],
)
def test_the_lists_of_shared_agree_with_its_counts(examples, role, options):
    found = examples.shared(role, **options)
    assert len(found.alone_models) == found.alone
    assert len(found.none_models) == found.none


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ([" hello"], "The same search with --decoded finds 4 tokens."),
        (["HELLO"], "The same search with --ignore-case finds 8 tokens."),
        (["hell", "--exact"], "The same search without --exact finds 8 tokens."),
        ([" HELLO"], "with --decoded and with --ignore-case finds 4 tokens."),
        (["hello", "--special"], "The same search without --special finds 8 tokens."),
        (["nowhere"], "Nothing is found with --decoded or with --ignore-case either."),
    ],
)
def test_an_empty_search_says_what_would_find_something(mixed, tokcat, arguments, hint):
    first, second, *_ = tokcat("search", *arguments).stdout.splitlines()
    assert first == "No token matches." and second.endswith(hint)
    assert tokcat("search", *arguments, "-f", "json").stdout == "[]\n"


def test_token_lists_can_show_the_decoded_text(mixed, tokcat):
    texts = [token.text for token in mixed.tokens("a", decoded=True)]
    assert texts == [*(word.replace("Ġ", " ") for word in WORDS), "<é>"]
    assert 'Ġhello  " hello"' in tokcat("tokens", "a", "--decoded").stdout
    found = json.loads(tokcat("search", "--id", 7, "--decoded", "-f", "json").stdout)
    assert {token["text"] for token in found} == {" hello"}


def test_each_model_option_counts(mixed, tokcat):
    for command in ["templates"], ["search", "hello"]:
        both, last = (tokcat(*command, *m).stdout for m in (["-m", "a", "-m", "b"], ["-m", "b"]))
        assert both != last
    assert mixed.shared("pad", model=["a", "b"]).groups[0].size == 2
    assert tokcat("templates", "-m", "misspelt", "-m", "b").exit_code == 2


def test_an_empty_answer_says_where_to_look_next(mixed, tokcat):
    assert "`tokcat models` alone" in tokcat("models", "nobody").stdout
    assert "`tokcat show MODEL`" in tokcat("tokens", "alone", "--ids", "99999").stdout
    assert "name it as the second model" in tokcat("compat", "pointer").stdout


def test_a_mistyped_rule_gets_the_nearest_and_not_the_whole_list(mixed, tokcat):
    assert tokcat("rules", "pad_is_eos").stderr.endswith("Did you mean pad-is-eos?\n")
    assert "Choose from" in tokcat("rules", "zzz").stderr


def test_the_log_says_how_to_use_an_earlier_version(mixed, tokcat, tmp_path):
    assert "@{1}" not in tokcat("log").stdout
    write_model(tmp_path / "models" / "alone", pad_token=None)
    mixed.ingest(tmp_path / "models", jobs=1)
    assert "`tokcat diff 'MODEL@{1}' MODEL`" in tokcat("log").stdout
