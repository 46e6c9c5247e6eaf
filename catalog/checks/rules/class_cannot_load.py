"""The class that transformers chooses cannot work with these files.

Fires when nothing tells version 4 of transformers which class to use, or the class is new in
version 5; when tokenizer.json has another kind of model or step than the class can take; and when a
role that the class needs is null. It is a warning where only version 4 fails.

Why it matters: Loading, or the first call, raises an error.

Fix: Name the class that the files were saved by, or `PreTrainedTokenizerFast`.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import set_token
from catalog.checks.advice.fixes import Fix, advice, fix_by
from catalog.checks.advice.generic_class import use_fitting_class, use_generic_class
from catalog.checks.advice.obstacles import Loaders, Obstacle
from catalog.checks.analysis.class_fit import family_clash, lacks_scores
from catalog.checks.rule import rule
from catalog.core.documents import VocabTxt
from catalog.core.json_values import as_mapping
from catalog.core.model import Diagnostic
from catalog.core.tokenizer import STANDARD_ROLES
from catalog.core.wording import shown
from catalog.loaders.classes import traits
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import BOTH, V4, V5

_KEY = "tokenizer_class"


@rule("error", fixable="unsafe", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    loaders = Loaders(model)
    # Without a vocabulary no class would load, as another rule says.
    if loaders.classes and model.tokenizer.vocabulary_source:
        for find in (
            _class_unknown_to_4,
            _other_pipeline,
            _null_roles,
            _roles_outside_base,
            _lines_without_counts,
        ):
            yield from loaders.diagnostics(find(model, loaders))


def _use_generic(model: ModelFacts) -> str | Fix:
    if model.folder.tokenizer_json:
        return use_fitting_class(model) if family_clash(model) else use_generic_class(model)
    return f'set "{_KEY}" to the class that the files were saved by, in {model.settings_file}'


def _class_unknown_to_4(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    file, name = model.settings_file, model.choice.name
    # Version 5 tries the generic class, which reads only some kinds of vocabulary.
    if model.settings.get(_KEY) == "":
        has_file = model.folder.tokenizer_json or any(map(loaders.converts, model.files.files))
        yield Obstacle(
            V4 if has_file else BOTH, file, _KEY, f"{_KEY} is empty", _use_generic(model)
        )
    elif name is None and not model.cannot_see("model_config"):
        cause = f"No {_KEY} or known model_type names a class, and the path seldom hints at one"
        tries_generic = (
            model.class_ and model.folder.model_settings.get("model_type", "") is not None
        )
        yield Obstacle(V4 if tries_generic else BOTH, file, _KEY, cause, _use_generic(model))
    elif traits.ONLY_IN_5(loaders.classes[4]):
        yield Obstacle(V4, file, _KEY, f"{name} is new in version 5", _use_generic(model))


def _other_pipeline(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    if model.folder.tokenizer_json is None:
        return
    (file, saved), versions = model.folder.tokenizer_json, loaders.of_tokenizer_json
    former, current = loaders.classes[4], loaders.classes[5]
    # A clash of families is tokenizer-class-mismatch's to report.
    if lacks_scores(model) and not family_clash(model):
        cause = f"{current.name} wants a Unigram model, and {file} has {saved.algorithm}"
        yield Obstacle(V5 & versions, model.settings_file, _KEY, cause, _use_generic(model))
    pre_tokenizer = as_mapping(saved.values.get("pre_tokenizer")).get("type")
    if traits.builds_word_pieces(former) and saved.values.get("normalizer") is None:
        cause = f"{former.name} wants a normalizer, and {file} has none"
        yield Obstacle(V4 & versions, file, "normalizer", cause, _use_generic(model))
    elif former.name == "CLIPTokenizer" and (saved.algorithm, pre_tokenizer) != ("BPE", "Sequence"):
        cause = f"{former.name} wants a BPE model and a Sequence of pre-tokenizers in {file}"
        yield Obstacle(V4 & versions, file, "pre_tokenizer", cause, _use_generic(model))


def _null_roles(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    for role in STANDARD_ROLES:
        written = [
            (name, d.roles[role]) for name, d in model.folder.role_files() if role in d.roles
        ]
        if not written or written[-1][1] is not None:
            continue
        needs = {v: traits.NEED_THE_ROLE.get((role, v)) for v in loaders.classes}
        versions = frozenset(v for v, test in needs.items() if test and test(loaders.classes[v]))
        if model.settings.get(f"add_{role}_token", role == "bos"):
            versions |= V4 & loaders.where(traits.CHECK_WHAT_THEY_ADD)
        if role in ("cls", "sep"):
            versions |= V4 & loaders.of_own_files & loaders.where(traits.builds_word_pieces)
        if role in ("bos", "eos", "pad"):
            versions |= V4 & loaders.of_own_files & loaders.where(traits.lays_out_roles_in_4)
        if versions:
            class_, file, key = loaders.classes[max(versions)], written[-1][0], f"{role}_token"
            default = class_.roles.get(role)
            fix = advice(f"give {key} its token in {file}")
            if default and model.id_of(default) is not None:
                nulls = [name for name, token in written if token is None]
                fix = fix_by(model, set_token(model, key, default, nulls), "unsafe")
            cause = f"{key} is null, which {class_.name} cannot do without"
            yield Obstacle(versions, file, key, cause, fix, "load the folder and encode any text")


def _roles_outside_base(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    """Marian's class looks in vocab.json alone."""
    base, marian = model.written.base, loaders.where(traits.among("Marian"))
    for role, versions in (("unk", marian), ("pad", marian & V4)):
        token, file = model.role_token(role), model.role_file(role)
        if versions and base and token is not None and token not in base:
            cause = f"{role}_token is {shown(token)}, which MarianTokenizer wants in vocab.json"
            fix = f"make {role}_token an entry of vocab.json in {file}"
            yield Obstacle(versions, file, f"{role}_token", cause, fix)


def _lines_without_counts(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    versions = loaders.where(lambda class_: class_.reads == "counted vocab.txt")
    if versions and (found := model.folder.find(VocabTxt)):
        for line, number in found.document.lines.items():
            if " " not in line.strip():
                cause = f"Line {number + 1} of {found.name} is not a token and its count"
                yield Obstacle(
                    versions, found.name, None, cause, f"correct that line of {found.name}"
                )
                return
