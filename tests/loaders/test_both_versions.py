"""What the loader records say of each version of transformers, compared with what it does."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pytest

from catalog import Catalog
from catalog.loaders.configs.new_in_5 import NEW_IN_5
from tests.builders import added_token, rows
from tests.checks.broken import DECODER, edited
from tests.checks.folders import ABSENT, CONFIG, GENERATION, SETTINGS, TOKENIZER, write_folder
from tests.mutation import vocabularies
from tests.mutation.folders import sound_folders
from tests.mutation.judges import V4_PYTHON

pytest.importorskip("transformers", minversion="5")
pytest.importorskip("sentencepiece")
pytestmark = pytest.mark.skipif(V4_PYTHON not in os.environ, reason=f"{V4_PYTHON} is not set")


class Case(NamedTuple):
    sound: str
    changes: dict
    rule: str
    severity: str | None
    holds: Callable
    """Whether versions 4 and 5 did what the finding, or its absence, says."""
    text: str = "the hen"
    says: str = ""


def differ(v4, v5):
    return v4["ids"] != v5["ids"]


def agree(v4, v5):
    return v4["ids"] == v5["ids"]


def gives(key, in_4, in_5):
    return lambda v4, v5: (v4[key], v5[key]) == (in_4, in_5)


def finds_word(in_4, in_5):
    return lambda *both: tuple(each["ids"][-1] >= size_of("llama") for each in both) == (in_4, in_5)


def size_of(sound):
    return len(sound_folders()[sound][TOKENIZER]["model"]["vocab"])


def with_added(sound, token, token_id=None, **flags):
    token_id = size_of(sound) if token_id is None else token_id
    entry = added_token(token) | flags
    return {
        (TOKENIZER, "added_tokens"): lambda old: [*old, {"id": token_id, **entry}],
        (SETTINGS, DECODER): lambda old: {**old, str(token_id): entry},
        (CONFIG, "vocab_size"): 1000,
    }


def renamed(old, new):
    return lambda vocab: {new if token == old else token: i for token, i in vocab.items()}


def with_piece(token):
    def append(model):
        parsed = vocabularies.parse_sentencepiece(model)
        parsed.pieces.add(piece="<filler>", type=4)
        parsed.pieces.add(piece=token, type=4)
        return parsed.SerializeToString()

    return append


def without_bytes(vocab):
    return {token.replace("<0x", "<0y"): i for token, i in vocab.items()}


def small_alphabet(_):
    return {token: i for i, token in enumerate(["<unk>", "<s>", "</s>", "▁", "a", "\n"])}


def lower_case(vocab):
    return {{"T": "x", "H": "y"}.get(token, token): i for token, i in vocab.items()}


def swapped():
    """Two added tokens, to which added_tokens_decoder gives each other's ids."""
    first, entries = size_of("llama"), [added_token("<|a|>"), added_token("<|b|>")]
    saved = [{"id": first + n, **entry} for n, entry in enumerate(entries)]
    declared = {str(first + n): entry for n, entry in enumerate(entries[::-1])}
    return {
        (TOKENIZER, "added_tokens"): lambda old: old + saved,
        (SETTINGS, DECODER): lambda old: old | declared,
    }


GENERIC = {(SETTINGS, "tokenizer_class"): "PreTrainedTokenizerFast"}
NO_WRAPPING = {(TOKENIZER, "post_processor"): None, (SETTINGS, "add_bos_token"): ABSENT}
BOS_TEMPLATE = {(SETTINGS, "chat_template"): "{{ bos_token }}{{ messages[0].content }}"}
CLEAN_UP = {(SETTINGS, "clean_up_tokenization_spaces"): True}
OLD_STEPS = {
    (TOKENIZER, key): sound_folders()["llama-old"][TOKENIZER].get(key)
    for key in ("normalizer", "pre_tokenizer")
} | {(SETTINGS, "legacy"): True}
WORD = {"normalized": True, "special": False}
CODE_LLAMA = {(SETTINGS, "tokenizer_class"): "CodeLlamaTokenizer"}
VISION_MODEL = {
    "model_type": "llava",
    "architectures": ["LlavaForConditionalGeneration"],
    "vision_config": {},
}
HEAD = {(CONFIG, "architectures"): ["LlamaForCausalLM"]}
CONVERTS = {(SETTINGS, "add_prefix_space"): True}
BOS, EOS, REBUILDS = "bos-never-added", "prompt-ends-with-eos", "class-rebuilds-pipeline"
TYPES, UNSAVABLE = "token-type-ids-unwanted", "generation-config-unsavable"
CASES = {
    "Gemma without bos": Case(
        "gemma", GENERIC | NO_WRAPPING, BOS, "warning", gives("adds_bos", False, False)
    ),
    "Gemma without bos in 5": Case(
        "gemma", NO_WRAPPING, BOS, "warning", gives("adds_bos", True, False), says="transformers 5"
    ),
    "Gemma with bos": Case("gemma", GENERIC, BOS, None, gives("adds_bos", True, True)),
    "Llama without bos in 5": Case(
        "llama-sentencepiece",
        {(SETTINGS, "add_bos_token"): ABSENT},
        *(BOS, "info", gives("adds_bos", True, False)),
    ),
    "Llama without bos": Case(
        "llama", GENERIC | NO_WRAPPING, BOS, None, gives("adds_bos", False, False)
    ),
    "a key that neither obeys": Case(
        "gpt2",
        BOS_TEMPLATE | {(SETTINGS, "add_bos_token"): True},
        *("double-bos", None, gives("adds_bos", False, False)),
    ),
    "a bos that only 4 adds": Case(
        "llama", BOS_TEMPLATE | NO_WRAPPING, "double-bos", "info", gives("adds_bos", True, False)
    ),
    "eos in 4": Case(
        "llama",
        {(SETTINGS, "add_eos_token"): True},
        *(EOS, "warning", gives("adds_eos", True, False)),
        says="In transformers 4,",
    ),
    "eos in both": Case(
        "llama-sentencepiece",
        {(SETTINGS, "add_eos_token"): True},
        *(EOS, "warning", gives("adds_eos", True, True)),
    ),
    "an eos key that neither obeys": Case(
        "llama",
        GENERIC | {(SETTINGS, "add_eos_token"): True},
        *(EOS, None, gives("adds_eos", False, False)),
    ),
    "eos for an encoder": Case("t5", {}, EOS, None, gives("adds_eos", True, True)),
    "spaces cleaned up": Case(
        "gpt2",
        CLEAN_UP,
        *("decode-drops-spaces", "info", gives("decoded", "x!= y", "x != y"), "x != y"),
        says="in transformers 4 deletes",
    ),
    "spaces kept": Case(
        "gpt2", {}, "decode-drops-spaces", None, gives("decoded", "x != y", "x != y"), "x != y"
    ),
    "token types in 4": Case(
        "llama", HEAD | GENERIC, TYPES, "info", gives("has_token_types", True, False)
    ),
    "token types in both": Case(
        "llama",
        HEAD | {(SETTINGS, "model_input_names"): ["input_ids", "token_type_ids"]},
        *(TYPES, "info", gives("has_token_types", True, True)),
    ),
    "no token types": Case("llama", HEAD, TYPES, None, gives("has_token_types", False, False)),
    **{
        f"generation with {settings}": Case(
            "llama",
            {(GENERATION, key): value for key, value in settings.items()},
            *(UNSAVABLE, None if can_save else "warning", gives("can_save", can_save, can_save)),
        )
        for settings, can_save in [
            ({"temperature": 0.6}, False),
            ({"do_sample": False, "top_k": 20}, False),
            ({"min_p": 0}, False),
            ({"length_penalty": 2.0}, False),
            ({"early_stopping": True, "num_beams": 1}, False),
            ({"use_cache": False, "cache_implementation": "static"}, False),
            ({"output_scores": True}, False),
            ({"num_return_sequences": 3}, False),
            ({"num_return_sequences": 3, "num_beams": 2}, False),
            ({"max_new_tokens": 0}, False),
            ({"num_return_sequences": 3, "do_sample": True}, True),
            ({"temperature": 0.6, "do_sample": True}, True),
            ({"temperature": 1.0, "top_k": 50, "top_p": None}, True),
            ({"length_penalty": 2.0, "num_beams": 4}, True),
        ]
    },
    "letters upper-cased": Case(
        "ctc",
        {(SETTINGS, "do_lower_case"): True, ("vocab.json",): lower_case},
        *("lowercase-mismatch", "warning", gives("has_unk", True, True)),
    ),
    "letters kept": Case(
        "ctc", {("vocab.json",): lower_case}, "lowercase-mismatch", None, gives("has_unk", 0, 0)
    ),
    "unknown text deleted": Case(
        "llama",
        {(TOKENIZER, "model", "vocab"): without_bytes},
        *(REBUILDS, "warning", gives("has_unk", True, False), "the 鳥"),
        says="deletes a character",
    ),
    "unknown text deleted from a small alphabet": Case(
        "llama",
        {(TOKENIZER, "model", "vocab"): small_alphabet, (TOKENIZER, "model", "merges"): []},
        *(REBUILDS, "info", gives("has_unk", True, False), "a 鳥"),
        says="deletes a character",
    ),
    "unknown text deleted without a tokenizer.json": Case(
        "llama-sentencepiece",
        {("tokenizer.model",): vocabularies.sentencepiece("bpe")},
        *(REBUILDS, "warning", gives("has_unk", True, False), "the 鳥"),
    ),
    "added words found elsewhere": Case(
        "llama",
        OLD_STEPS | with_added("llama", "鳥", normalized=True, special=False),
        *(REBUILDS, "warning", differ, "the鳥"),
        says="鳥",
    ),
    **{
        f"added words in {name} with legacy {legacy}": Case(
            "llama-sentencepiece",
            {
                (SETTINGS, "legacy"): legacy,
                (SETTINGS, "tokenizer_class"): f"{name}Tokenizer",
                (SETTINGS, DECODER): {str(size_of("llama")): added_token("鳥") | WORD},
                (CONFIG, "vocab_size"): 1000,
            },
            *(REBUILDS, "warning" if legacy else None, finds_word(not legacy, True), "the鳥"),
        )
        for name, legacy in [("Llama", True), ("Llama", False), ("CodeLlama", True)]
    },
    "CodeLlama always adds bos in 5": Case(
        "llama",
        BOS_TEMPLATE | NO_WRAPPING | CODE_LLAMA | {(SETTINGS, "add_bos_token"): False},
        *("double-bos", "info", gives("adds_bos", False, True)),
    ),
    "eos in a model that sees images": Case(
        "llama-sentencepiece",
        {(SETTINGS, "add_eos_token"): True, (CONFIG,): VISION_MODEL},
        *(EOS, "warning", gives("adds_eos", True, True)),
    ),
    "eos in a model that embeds": Case(
        "llama-sentencepiece",
        {(SETTINGS, "add_eos_token"): True, (CONFIG, "_name_or_path"): "acme/Heron-Embedding"},
        *(EOS, None, gives("adds_eos", True, True)),
    ),
    "token types from BERT's class": Case(
        "bert",
        {(CONFIG,): {"model_type": "bart", "architectures": ["BartForConditionalGeneration"]}},
        *(TYPES, "info", gives("has_token_types", True, True)),
    ),
    "a shifted piece that is renamed": Case(
        "xlm-roberta",
        with_added("xlm-roberta", "<|end|>", 20)
        | {(TOKENIZER, "model", "vocab", 20, 0): "<|end|>"},
        *("duplicate-id", "warning", lambda v4, v5: 20 in v5["ids"], "<|end|>"),
        says="sentencepiece.bpe.model",
    ),
    "only odd spacing": Case("llama", OLD_STEPS, REBUILDS, "info", agree),
    "BPE pieces under a Unigram class": Case(
        "t5-sentencepiece",
        {("spiece.model",): vocabularies.sentencepiece("bpe")},
        *("tokenizer-class-mismatch", "warning", differ, " ".join(vocabularies.SENTENCES)),
    ),
    "Unigram pieces under a BPE class": Case(
        "llama-sentencepiece",
        {("tokenizer.model",): vocabularies.sentencepiece("unigram", byte_fallback=True)},
        *("tokenizer-class-mismatch", "warning", differ, " ".join(vocabularies.SENTENCES)),
    ),
    "an added token that is a piece": Case(
        "llama",
        CONVERTS | with_added("llama", "<|end|>") | {("tokenizer.model",): with_piece("<|end|>")},
        *("token-id-conflict", "warning", differ, "<|end|>"),
        says="transformers 4 takes its ids from tokenizer.model",
    ),
    "a piece renamed in tokenizer.json alone": Case(
        "llama",
        CONVERTS
        | with_added("llama", "<|end|>", 3)
        | {(TOKENIZER, "model", "vocab"): renamed("<0x00>", "<|end|>")},
        *("duplicate-id", "warning", lambda v4, v5: v5["ids"][-1] == 3, "<|end|>"),
        says="<0x00> in tokenizer.model",
    ),
    "stale ids that no loader uses": Case(
        "llama",
        with_added("llama", "<|end|>")
        | {(SETTINGS, DECODER): lambda old: {**old, "7": added_token("<|end|>")}},
        "token-id-conflict",
        "warning",
        lambda v4, v5: v4["ids"][-1] == v5["ids"][-1] == size_of("llama"),
        "<|end|>",
    ),
    "swapped ids that version 5 follows": Case(
        "llama", swapped(), "token-id-conflict", "error", differ, "<|a|>"
    ),
    "swapped ids that neither follows": Case(
        "llama", swapped() | GENERIC, "token-id-conflict", "warning", agree, "<|a|>"
    ),
    "a class that 5 has dropped": Case(
        "t5",
        {(SETTINGS, "tokenizer_class"): "MT5Tokenizer", (CONFIG,): ABSENT},
        *("class-cannot-load", None, lambda v4, v5: v5["class"] == "TokenizersBackend"),
    ),
}


WHERE = "import json, transformers; print(json.dumps(transformers.__path__[0]))"


def run_in(python, *arguments, input=None):
    env = os.environ | {"HF_HUB_OFFLINE": "1"}
    run = subprocess.run(
        [python, "-I", *arguments], input=input, env=env, capture_output=True, text=True, check=True
    )
    return json.loads(run.stdout.splitlines()[-1])


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {
        name: write_folder(tmp_path_factory.mktemp("model"), edited(case.sound, case.changes))
        for name, case in CASES.items()
    }


@pytest.fixture(scope="module")
def observed(folders):
    asked = json.dumps({name: (str(folders[name]), case.text) for name, case in CASES.items()})
    script = Path(__file__).with_name("observe.py")
    v4, v5 = (run_in(p, script, input=asked) for p in (os.environ[V4_PYTHON], sys.executable))
    return {name: (v4[name], v5[name]) for name in CASES}


@pytest.mark.parametrize("name", CASES)
def test_a_finding_says_what_the_versions_do(name, folders, observed):
    case = CASES[name]
    assert case.holds(*observed[name])
    found = Catalog().check(folders[name], select=case.rule)
    assert [finding.severity for finding in found] == ([case.severity] if case.severity else [])
    assert all(case.says in finding.message for finding in found)


def test_the_stored_class_and_wrapping_are_those_of_version_5(folders, observed, catalog):
    for name, folder in folders.items():
        catalog.ingest(folder, jobs=1)
        query = "select loaded_class, adds_bos, adds_eos from model order by id desc limit 1"
        v4, v5 = observed[name]
        is_disputed = not (folder / TOKENIZER).exists() and v4["adds_bos"] != v5["adds_bos"]
        adds_bos = None if is_disputed else v5["adds_bos"]
        assert rows(catalog, query) == [(v5["class"], adds_bos, v5["adds_eos"])], name


def test_the_model_types_that_only_version_5_has():
    script = (
        "from transformers.models.auto.configuration_auto import CONFIG_MAPPING_NAMES as names\n"
        "import json; print(json.dumps(list(names)))"
    )
    v4, v5 = (run_in(python, "-c", script) for python in (os.environ[V4_PYTHON], sys.executable))
    folder = Path(run_in(os.environ[V4_PYTHON], "-c", WHERE)) / "models"
    sources = "".join(path.read_text() for path in folder.glob("*/configuration_*.py"))
    parts = re.findall(r'^    model_type = "(.+?)"', sources, re.MULTILINE)
    assert set(v5) - {*v4, *parts} == NEW_IN_5
