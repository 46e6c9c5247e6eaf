"""The catalog against `AutoTokenizer`. TOKCAT_REFEREE_SEEDS=100 gives a longer run."""

import os

import pytest

from catalog.loaders.classes.table import CLASS_BY_NAME, GENERIC
from tests.builders import write_files
from tests.loaders.generated import converted_folder, plain_folder, random_folder
from tests.loaders.referee import catalog_facts, differences, loaded_facts

pytest.importorskip("transformers", minversion="5")
pytest.importorskip("sentencepiece")
pytest.importorskip("google.protobuf")

SEEDS = range(int(os.environ.get("TOKCAT_REFEREE_SEEDS", "20")))
# Between them, these classes number tokens in each of the ways that the class table has.
STEMS = """
    PreTrained Bert MPNet BertJapanese GPT2 GPTNeoX Qwen2 Roberta CLIP Whisper Cohere Deberta
    Llama Gemma Albert DebertaV2 XLNet T5 XLMRoberta MBart MBart50 Nllb Siglip
    Marian M2M100 Wav2Vec2CTC Esm Phobert ByT5 Perceiver GPTNeoXJapanese
""".split()  # noqa: SIM905
# fmt: off
# Version 5 has dropped these classes, or has them invent tokens.
DEPARTS = {
    "Bloom", "MT5", "Realm", "RetriBert", "Tapex", "Wav2Vec2", "Speech2Text2",
    "CodeLlama", "Esmc", "Luke", "MLuke",
}
# From these classes' own files it loses or invents tokens, or gives other flags or roles than 4.
DEPARTS_WITHOUT_TOKENIZER_JSON = {
    "Camembert", "Ergo", "FNet", "Lasr", "PLBart", "Qwen3_5", "Reformer", "Tapas", "XGLM",
}
# fmt: on


def compare(catalog, root, folders):
    """The differences in each folder that the referee can load."""
    for name, folder in folders.items():
        write_files(root / name, folder)
    catalog.ingest(root, jobs=1)
    found = {}
    for name in folders:
        try:
            theirs = loaded_facts(root / name)
        except Exception:
            continue  # Many classes fail without one of their roles, or need another package.
        found[name] = differences(catalog_facts(catalog, name), theirs)
    return found


def assert_agreed(found, at_least):
    assert {name: facts for name, facts in found.items() if facts} == {}
    assert len(found) >= at_least


@pytest.mark.parametrize("stem", STEMS)
def test_generated_folders(catalog, tmp_path, stem):
    folders = {f"seed-{seed}": random_folder(seed, stem) for seed in SEEDS}
    assert_agreed(compare(catalog, tmp_path / "models", folders), len(SEEDS) / 2)


def test_files_that_the_generic_class_converts(catalog, tmp_path):
    pytest.importorskip("tiktoken")
    folders = {f"seed-{seed}": converted_folder(seed) for seed in SEEDS}
    assert_agreed(compare(catalog, tmp_path / "models", folders), len(SEEDS))


def test_every_class_with_only_its_vocabulary(catalog, tmp_path):
    folders = {}
    for name, record in CLASS_BY_NAME.items():
        stem = name.removesuffix("Tokenizer")
        if record is GENERIC or record.reads in ("unread", "code points") or stem in DEPARTS:
            continue
        if record.backend != "python":
            folders[f"{stem}-saved"] = plain_folder(stem, saved=True)
        if record.reads != "tokenizer.json" and stem not in DEPARTS_WITHOUT_TOKENIZER_JSON:
            folders[stem] = plain_folder(stem)
    assert_agreed(compare(catalog, tmp_path / "models", folders), len(folders) * 0.85)
