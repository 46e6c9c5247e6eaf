"""Finds where a version of transformers has no class for a folder, or one that cannot load it."""

from collections.abc import Iterator

from catalog.core.documents import VocabTxt
from catalog.core.json_values import as_mapping
from catalog.core.tokenizer import STANDARD_ROLES
from catalog.core.wording import shown
from catalog.loaders.classes import class_named, traits
from catalog.loaders.facts import ModelFacts
from catalog.loaders.files import CONVERTED_BY_5
from catalog.loaders.loader import BOTH, V4, V5, Loaders, Obstacle
from catalog.loaders.obstacles.files import has_file_to_convert

_KEY = "tokenizer_class"


def unknown_name(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    """Yield the obstacle of a class name that neither transformers nor the model's code has."""
    for file, name in model.choice.declared[:1]:
        if class_named(name) is None and not model.names_own_code:
            versions = BOTH if _leaves_generic_class_nothing(model, loaders) else V4
            yield Obstacle(versions, file, _KEY, f"{shown(name)} is not a class of transformers")


def _leaves_generic_class_nothing(model: ModelFacts, loaders: Loaders) -> bool:
    """Return whether version 5 falls back on the generic class, and has no file that this reads."""
    if 5 not in loaders.using_own_files or loaders.v5.class_.backend != "generic":
        return False
    absent = model.files.not_downloaded.intersection(("tokenizer.json", *CONVERTED_BY_5))
    return not (model.is_adapter or absent or has_file_to_convert(model))


def missing_scores(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    """Yield the obstacle of a Unigram class over a tokenizer.json that has no scores."""
    class_, found = loaders.v5.class_, model.folder.tokenizer_json
    wants_scores = class_.backend == "rust" and class_.algorithm == "Unigram"
    if wants_scores and found and found.document.scores is None:
        reason = (
            f"{class_.name} needs a Unigram model, and {found.name} has {found.document.algorithm}"
        )
        yield Obstacle(V5 & loaders.using_tokenizer_json, model.settings_file, _KEY, reason)


def unfit_class(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    """Yield what the class cannot work with. An obstacle without advice needs another class."""
    # Without a vocabulary no class would load, which is an obstacle of another kind.
    if loaders.by_version and model.tokenizer.vocabulary_source:
        yield from _class_unknown_to_4(model, loaders)
        yield from _other_pipeline(model, loaders)
        yield from _null_roles(model, loaders)
        yield from _roles_outside_base(model, loaders)
        yield from _lines_without_counts(model, loaders)


def _class_unknown_to_4(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    file, name = model.settings_file, model.choice.name
    # Version 5 tries the generic class, which reads only some kinds of vocabulary.
    if model.settings.get(_KEY) == "":
        has_file = model.folder.tokenizer_json or has_file_to_convert(model)
        yield Obstacle(V4 if has_file else BOTH, file, _KEY, f"{_KEY} is empty")
    elif name is None and not model.folder.cannot_see("model_config"):
        reason = f"Neither {_KEY} nor a known model_type says which tokenizer class to use"
        tries_generic = (
            model.class_ and model.folder.model_settings.get("model_type", "") is not None
        )
        yield Obstacle(V4 if tries_generic else BOTH, file, _KEY, reason)
    elif traits.ONLY_IN_5(model.choice.named):
        yield Obstacle(V4, file, _KEY, f"{name} is new in transformers 5")


def _other_pipeline(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    if model.folder.tokenizer_json is None:
        return
    (file, saved), versions = model.folder.tokenizer_json, loaders.using_tokenizer_json
    class_ = loaders.v4.class_
    pre_tokenizer = as_mapping(saved.values.get("pre_tokenizer")).get("type")
    if traits.builds_word_pieces(class_) and saved.values.get("normalizer") is None:
        reason = f"{class_.name} needs a normalizer, and {file} has none"
        yield Obstacle(V4 & versions, file, "normalizer", reason)
    elif traits.among("CLIP")(class_) and (saved.algorithm, pre_tokenizer) != ("BPE", "Sequence"):
        reason = f"{class_.name} needs a BPE model and a Sequence of pre-tokenizers in {file}"
        yield Obstacle(V4 & versions, file, "pre_tokenizer", reason)


def _null_roles(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    for role in STANDARD_ROLES:
        written = [
            (name, d.roles[role]) for name, d in model.folder.role_files() if role in d.roles
        ]
        if not written or written[-1][1] is not None:
            continue
        needing = ((v, traits.NEED_THE_ROLE.get((role, v))) for v in loaders.by_version)
        versions = frozenset(v for v, test in needing if test and v in loaders.with_class(test))
        if model.settings.get(f"add_{role}_token", role == "bos"):
            versions |= V4 & loaders.with_class(traits.CHECK_WHAT_THEY_ADD)
        if role in ("cls", "sep"):
            versions |= V4 & loaders.using_own_files & loaders.with_class(traits.builds_word_pieces)
        if role in ("bos", "eos", "pad"):
            versions |= (
                V4 & loaders.using_own_files & loaders.with_class(traits.lays_out_roles_in_4)
            )
        if versions:
            class_, file, key = (
                loaders.by_version[max(versions)].class_,
                written[-1][0],
                f"{role}_token",
            )
            default = class_.roles.get(role)
            yield Obstacle(
                versions,
                file,
                key,
                f"{key} is null, which {class_.name} cannot do without",
                f"give {key} its token in {file}",
                "load the folder and encode any text",
                token=default if default and model.id_of(default) is not None else None,
            )


def _roles_outside_base(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    """Yield the roles that Marian's class does not find, since it looks in vocab.json alone."""
    base, marian = model.written.base, loaders.with_class(traits.among("Marian"))
    for role, versions in (("unk", marian), ("pad", marian & V4)):
        token, file = model.role_token(role), model.role_file(role)
        if versions and base and token is not None and token not in base:
            reason = f"{role}_token is {shown(token)}, which MarianTokenizer needs in vocab.json"
            advice = f"make {role}_token an entry of vocab.json in {file}"
            yield Obstacle(versions, file, f"{role}_token", reason, advice)


def _lines_without_counts(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    versions = loaders.with_class(lambda class_: class_.reads == "counted vocab.txt")
    if versions and (found := model.folder.find(VocabTxt)):
        for line, number in found.document.lines.items():
            if " " not in line.strip():
                reason = f"Line {number + 1} of {found.name} is not a token and its count"
                yield Obstacle(
                    versions, found.name, None, reason, f"correct that line of {found.name}"
                )
                return
