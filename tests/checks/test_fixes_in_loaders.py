"""What a fix does, as the real loaders see it."""

import json
import os
import shutil
from functools import cached_property

import pytest

from catalog import Catalog
from catalog.checks.registry import rules_by_name
from tests.checks.broken import CASES
from tests.checks.folders import TOKENIZER, write_folder
from tests.mutation.judges import V4, V4_PYTHON, Judges
from tests.mutation.vocabularies import TEXTS

transformers = pytest.importorskip("transformers", minversion="5")
tokenizers = pytest.importorskip("tokenizers")
pytest.importorskip("sentencepiece")


class Loaded:
    def __init__(self, folder, judges):
        self._folder, self._judges = folder, judges

    @cached_property
    def auto(self):
        return transformers.AutoTokenizer.from_pretrained(self._folder)

    @property
    def config(self):
        return transformers.AutoConfig.from_pretrained(self._folder)

    @property
    def generation(self):
        return transformers.GenerationConfig.from_pretrained(self._folder)

    @property
    def saved(self):
        return tokenizers.Tokenizer.from_file(str(self._folder / TOKENIZER))

    def json(self, name):
        return json.loads((self._folder / name).read_text())

    def fails(self, **options):
        try:
            self.auto(TEXTS, **options)
        except Exception:
            return True
        return False

    def in_4(self, *texts):
        if V4_PYTHON not in os.environ:
            pytest.skip(f"{V4_PYTHON} names no Python with transformers 4")
        return self._judges.judge(self._folder, texts)[V4]


@pytest.fixture(scope="module")
def judges():
    with Judges() as started:
        yield started


def test_every_fixable_rule_has_a_case():
    fixable = {rule.name for rule in rules_by_name().values() if rule.fixable}
    assert {case.rule for case in CASES} == fixable


@pytest.mark.parametrize("case", CASES, ids=[f"{case.rule}-{case.sound}" for case in CASES])
def test_the_symptom_is_there_before_the_fix_and_gone_after(case, judges, tmp_path_factory):
    broken = write_folder(tmp_path_factory.mktemp("broken"), case.files())
    fixed = shutil.copytree(broken, tmp_path_factory.mktemp("fixed"), dirs_exist_ok=True)
    assert [found.fixable for found in Catalog().check(broken, select=case.rule)] == [case.fixable]

    is_unsafe = case.fixable == "unsafe"
    assert not Catalog().check(fixed, select=case.rule, fix=True, unsafe_fixes=is_unsafe)

    before, after = Loaded(broken, judges), Loaded(fixed, judges)
    assert case.symptom(before)
    assert not case.symptom(after)
    assert not after.fails()
    if not is_unsafe and not before.fails():
        texts = [*TEXTS, *(f"a{token} {token}b" for token in before.auto.get_added_vocab())]
        assert after.auto(texts).input_ids == before.auto(texts).input_ids
