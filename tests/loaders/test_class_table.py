"""The class table against the installed transformers. A failure here means it needs a new row."""

import inspect
import json

import pytest

from catalog.core.tokenizer import STANDARD_ROLES
from catalog.loaders.classes import class_named, languages
from catalog.loaders.classes.builds import BUILD_BY_CLASS
from catalog.loaders.classes.model_types import (
    CLASS_BY_TYPE,
    DISTRUSTED_TYPES,
    GENERIC_REPOSITORIES,
    V4_CLASS_BY_TYPE,
)
from catalog.loaders.pipeline import Pipeline

transformers = pytest.importorskip("transformers", minversion="5")
auto = pytest.importorskip("transformers.models.auto.tokenization_auto")
pytest.importorskip("sentencepiece")

# These set roles in the constructor's body. test_referee.py loads them instead.
COMPUTES_ROLES = {"EsmcTokenizer", "GPTSw3Tokenizer"}


@pytest.fixture(scope="module")
def classes():
    """The tokenizer classes that models can name, less those that need another package."""
    names = [name for name in dir(transformers) if name.endswith("Tokenizer")]
    found = {name: getattr(transformers, name) for name in names if name != "PreTrainedTokenizer"}
    found = {n: c for n, c in found.items() if issubclass(c, transformers.PreTrainedTokenizerBase)}
    assert len(found) > 80
    return found


def default_roles(tokenizer_class):
    """From the nearest constructor that takes any role."""
    for ancestor in tokenizer_class.__mro__:
        parameters = inspect.signature(ancestor.__init__).parameters
        defaults = {
            role: parameters[f"{role}_token"].default
            for role in STANDARD_ROLES
            if f"{role}_token" in parameters
        }
        if defaults:
            return {role: str(token) for role, token in defaults.items() if token is not None}
    return {}


def test_every_class_has_a_row(classes):
    assert [name for name in classes if class_named(name) is None] == []


def test_default_roles(classes):
    theirs = {name: default_roles(c) for name, c in classes.items() if name not in COMPUTES_ROLES}
    ours = {
        name: {role: t for role, t in class_named(name).roles.items() if role in STANDARD_ROLES}
        for name in theirs
    }
    assert ours == theirs


def test_backends_and_padding_sides(classes):
    theirs = {
        name: (not issubclass(c, transformers.TokenizersBackend), c.padding_side)
        for name, c in classes.items()
    }
    records = {name: class_named(name) for name in classes}
    assert {n: (r.backend == "python", r.padding_side) for n, r in records.items()} == theirs


def test_names_of_sentencepiece_files(classes):
    theirs = {
        name: c.vocab_files_names["vocab_file"]
        for name, c in classes.items()
        if class_named(name).reads == "sentencepiece" and "vocab_file" in c.vocab_files_names
    }
    assert {name: class_named(name).vocabulary_file for name in theirs} == theirs


def test_model_types():
    theirs = {key: class_named(name) for key, name in auto.TOKENIZER_MAPPING_NAMES.items() if name}
    assert {key: class_named(name) for key, name in CLASS_BY_TYPE.items()} == theirs


def test_every_model_type_names_a_known_class():
    assert [name for name in V4_CLASS_BY_TYPE.values() if class_named(name) is None] == []


def test_where_the_declared_class_is_overruled():
    assert set(auto.MODELS_WITH_INCORRECT_HUB_TOKENIZER_CLASS) == DISTRUSTED_TYPES
    assert set(auto.MODEL_IDS_TO_TOKENIZERS_BACKEND) == set(GENERIC_REPOSITORIES)


@pytest.mark.parametrize(
    ("model", "codes"),
    [("mbart", languages.MBART), ("mbart50", languages.MBART_50), ("nllb", languages.NLLB)],
)
def test_language_codes(model, codes):
    module = pytest.importorskip(f"transformers.models.{model}.tokenization_{model}")
    assert tuple(module.FAIRSEQ_LANGUAGE_CODES) == codes


# These cannot be built without a vocabulary or another package.
NEEDS_FILES = {"MarkupLMTokenizer", "PegasusTokenizer", "RoFormerTokenizer"}


def obeyed_defaults(tokenizer_class, keys):
    def stages(**settings):
        backend = tokenizer_class(**settings).backend_tokenizer
        return repr(backend.normalizer), repr(backend.pre_tokenizer)

    default = stages()
    built = {key: {stages(**{key: value}): value for value in (True, False)} for key in keys}
    return {key: values.get(default) for key, values in built.items() if len(values) == 2}


def test_the_settings_that_change_splitting(classes):
    keys = {key for build in BUILD_BY_CLASS.values() for key in build.defaults}
    theirs = {
        name: obeyed_defaults(c, keys)
        for name, c in classes.items()
        if class_named(name).backend == "rust" and name not in NEEDS_FILES
    }
    ours = {name: build.defaults for name, build in BUILD_BY_CLASS.items()}
    assert {name: ours.get(name, {}) for name in theirs} == theirs


@pytest.mark.parametrize("name", [name for name, build in BUILD_BY_CLASS.items() if build.stages])
def test_the_steps_that_a_class_builds(name):
    build, class_ = BUILD_BY_CLASS[name], class_named(name)
    # Version 5 has given up some classes for the one that they were a copy of.
    theirs = getattr(transformers, name, None) or pytest.skip("only in version 4")
    flipped = [{key: not value} for key, value in build.defaults.items()]
    for settings in [{}, *flipped]:
        saved = json.loads(theirs(**settings).backend_tokenizer.to_str())
        saved["model"] = {k: v for k, v in saved["model"].items() if k not in ("vocab", "merges")}
        options = {**build.defaults, **settings, "unk": class_.roles["unk"], "precompiled": None}
        ours, built = (Pipeline.of(v, class_.algorithm) for v in (build.stages(options), saved))
        assert ours[:3] == built[:3], settings
