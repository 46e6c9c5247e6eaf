"""What holds for the rules as a whole."""

import copy
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import catalog.checks.rules
from catalog import Catalog
from catalog.checks.registry import rules_by_name
from catalog.core.model import SEVERITIES
from catalog.loaders.llama_cpp.kinds import OLDEST_BUILD
from tests.checks.folders import (
    CONFIG,
    GENERATION,
    ROLE_MAP,
    SETTINGS,
    TOKENIZER,
    bert_model,
    chat_model,
    decoder_model,
)


def test_every_rule_is_found_and_explained():
    rules = [rule for rule in rules_by_name().values() if ".rules." in rule.check.__module__]
    modules = Path(catalog.checks.rules.__file__).parent.glob("[a-z]*.py")
    assert {rule.name.replace("-", "_") for rule in rules} == {path.stem for path in modules}
    for rule in rules:
        assert rule.check.__module__.endswith(rule.name.replace("-", "_"))
        assert rule.severity in SEVERITIES
        [page] = Catalog().rules(rule.name)
        for prose in (page.summary, page.explanation, page.consequence, page.fix):
            assert prose.endswith(".") and "\n" not in prose


def test_rules_are_explained_where_python_drops_docstrings(tokcat):
    command = [sys.executable, "-OO", "-m", "catalog", "rules", "--format", "json"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    assert json.loads(printed) == json.loads(tokcat("rules", "--format", "json").stdout)
    assert "The pad token and the eos token are the same." in printed.decode()


def test_the_rule_about_recent_names_gives_the_build_that_it_goes_by():
    assert OLDEST_BUILD in Catalog().rules("gguf-unknown-tokenizer")[0].explanation


@pytest.mark.parametrize("files", [decoder_model(), chat_model(), bert_model()])
def test_a_sound_model_has_no_findings(findings, files):
    assert findings(files) == []


def test_the_worst_finding_comes_first(findings):
    found = findings(chat_model(stop=2, settings={"pad_token": None}, config={"bos_token_id": 0}))
    assert [(finding.severity, finding.rule) for finding in found] == [
        ("error", "stop-token-missing"),
        ("warning", "config-id-mismatch"),
        ("info", "no-pad-token"),
    ]


def test_hostile_tokens_are_escaped_and_cut_short(findings):
    [found] = findings(decoder_model(settings={"pad_token": "\x1b[2J\0\n" + "x" * 10_000}))
    assert (found.message + found.fix).isprintable()
    assert len(found.message + found.fix) < 500


READ_BY_RULES = {
    SETTINGS: "tokenizer_class auto_map max_len model_max_length add_bos_token chat_template "
    "extra_special_tokens pad_token eos_token padding_side",
    CONFIG: "model_type architectures text_config tokenizer_class max_position_embeddings "
    "n_positions rope_scaling position_embedding_type pad_token_id eos_token_id vocab_size",
    GENERATION: "eos_token_id bos_token_id",
    TOKENIZER: "normalizer padding truncation",
    ROLE_MAP: "pad_token eos_token additional_special_tokens",
}
PLACES = [(file, key) for file, keys in READ_BY_RULES.items() for key in keys.split()]
WORDS = st.sampled_from(
    ["", "\x1b", "roberta", "type", "Prepend", "factor", "strategy", "Fixed", "max_length"]
)
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)


@settings(
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.dictionaries(st.sampled_from(PLACES), JSON_VALUES, min_size=3, max_size=8))
def test_any_value_of_any_type_gives_printable_findings(findings, changes):
    files = copy.deepcopy(chat_model(files={ROLE_MAP: {}}))
    for (file, key), value in changes.items():
        files[file][key] = value
    assert all((found.message + found.fix).isprintable() for found in findings(files))
