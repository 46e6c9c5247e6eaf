"""`check --base` warns of changes that the real loaders show, but not of saving again."""

import random

import pytest

from tests.builders import write_files
from tests.mutation.edits import edits_of
from tests.mutation.folders import sound_folders
from tests.mutation.judges import V4, Judges
from tests.mutation.mutants import Judged, Mutant, mutants_of, texts_for

CONFIG = "tokenizer_config.json"


@pytest.fixture(scope="module")
def judges():
    pytest.importorskip("transformers", minversion="5")
    pytest.importorskip("sentencepiece")
    with Judges() as started:
        yield started


def severities(catalog, tuned, base):
    return [
        f.severity for f in catalog.check(tuned, base=base) if f.rule == "base-pipeline-changed"
    ]


def mutant(judges, tmp_path, files, description):
    """Apply the first edit whose description starts so, and ask the loaders about both folders."""
    edit = next(e for e in edits_of(files, random.Random(0)) if str(e).startswith(description))
    texts = texts_for(files)
    paths = (
        write_files(tmp_path / "base", files),
        write_files(tmp_path / "tuned", edit.apply(files)),
    )
    return Mutant(description, *(Judged(path, judges.judge(path, texts)) for path in paths), texts)


def assert_severity(catalog, changed, expected):
    assert any(changed.witnesses())
    assert severities(catalog, changed.edited.path, changed.original.path) == [expected]


@pytest.mark.parametrize(
    ("folder", "description"),
    [
        ("bert", f'{CONFIG}: additional_special_tokens = ["the"]'),
        ("bert", f'{CONFIG}: image_token = "the"'),
        ("generic-wordpiece", "tokenizer.json: added_tokens with 'he'"),
        ("gpt2", "tokenizer.json: added_tokens.0 deleted"),
        ("llama-sentencepiece", f"{CONFIG}: legacy = false"),
        ("phobert", "bpe.codes: line 1 moved last"),
        ("marian", "source.spm: 'pieces' 4 'piece' 'zq'"),
    ],
)
def test_a_change_that_gives_other_ids_is_a_warning(judges, catalog, tmp_path, folder, description):
    changed = mutant(judges, tmp_path, sound_folders()[folder], description)
    assert_severity(catalog, changed, "warning")


def test_steps_that_only_version_4_changes_are_a_warning(judges, catalog, tmp_path):
    if V4 not in judges.versions:
        pytest.skip("needs transformers 4")
    description = f'{CONFIG}: tokenizer_class = "GPT2Tokenizer"'
    changed = mutant(judges, tmp_path, sound_folders()["qwen2-own-files"], description)
    assert {witness.judge for witness in changed.witnesses()} == {V4}
    assert_severity(catalog, changed, "warning")


@pytest.mark.parametrize(("written", "expected"), [("</s>", "warning"), ("<s>", "info")])
def test_stripping_spaces_is_a_warning_for_a_token_that_the_template_writes(
    judges, catalog, tmp_path, written, expected
):
    files = sound_folders()["llama"] | {
        "chat_template.jinja": "{{ messages[0].content }}" + written
    }
    changed = mutant(judges, tmp_path, files, f"{CONFIG}: added_tokens_decoder.2.rstrip = true")
    assert_severity(catalog, changed, expected)


@pytest.mark.parametrize(
    "folder",
    ["clip-own-files", "whisper-own-files", "t5-sentencepiece", "marian", "phobert", "ctc"],
)
def test_saving_again_is_no_warning(judges, catalog, tmp_path, folder):
    tried = 0
    for saved in mutants_of(folder, sound_folders()[folder], judges, tmp_path, matching="saved by"):
        assert "warning" not in severities(catalog, saved.edited.path, saved.original.path)
        tried += 1
    assert tried
