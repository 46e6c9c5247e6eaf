"""A file is malformed or misnamed, so transformers fails on it, misreads it or ignores it.

Fires once for each file of a model folder that loading needs, and that has a misspelt name, such as
`tokenizer_config (1).json`, or a flaw that tokcat tolerates and transformers does not, such as a
trailing comma, a comment, a byte order mark, UTF-16 or a Markdown fence. CRLF line ends, NaN and
duplicate keys are not reported. Nor are files outside a model folder, or files that AutoTokenizer
does without, such as a vocab.json beside a tokenizer.json. It is an error if transformers 5 fails,
or gets other tokens or roles, and otherwise a warning.

Why it matters: Loading stops with a parse error, or goes on with other tokens and settings than the
catalog shows.

Fix: Save the bare content as UTF-8 without a byte order mark, under the usual name. That is unsafe
for a misspelt name and for a file that is not JSON, since loading ignored or misread it until now.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from catalog.checks.advice.fixes import fix_by, safe_if
from catalog.checks.rule import rule
from catalog.core.documents import File
from catalog.core.edits import SaveCleanly
from catalog.core.file_kinds import VOCABULARY_KINDS
from catalog.core.model import Diagnostic
from catalog.core.repairs import Repair
from catalog.core.tokenizer import Tokenizer
from catalog.core.wording import evidence, joined
from catalog.loaders.classes.traits import files_of
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import Versions, named
from catalog.loaders.obstacles.repairs import ADVICE_BY_REPAIR, breaks_loading, unmade_repairs
from catalog.loaders.resolve import resolve
from catalog.sources.file_names import meaning_of


@rule("error", fixable="safe", needs=())
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if not model.is_folder:
        return
    for file in model.files.files:
        misspelt = _is_misspelt(model, file)
        repairs = unmade_repairs(model, file)
        if (misspelt or repairs) and file.document:
            readers = model.loaders.opening(file)
            if _is_needed(model, file) or (
                repairs and readers and model.uses[file.name] == "spare"
            ):
                yield _fault(model, file, misspelt, repairs, readers)


def _is_misspelt(model: ModelFacts, file: File) -> bool:
    if file.name == file.usual_name:
        return False
    is_sought = model.class_ is not None and file.usual_name in files_of(model.class_)
    return is_sought or meaning_of(file.name).misspelt


def _is_needed(model: ModelFacts, file: File) -> bool:
    if model.uses[file.name] != "loaded":
        return False
    if file.kind == "merges":
        return model.class_ is not None
    return file.kind not in VOCABULARY_KINDS or not model.custom_code


def _is_missed(model: ModelFacts, file: File) -> bool:
    """Return whether the folder gives another tokenizer, or none, when this file is ignored."""

    def outline(tokenizer: Tokenizer) -> tuple[object, ...]:
        roles = {(role.role, role.token, role.id) for role in tokenizer.roles if role.token}
        added = {(token.token, token.id) for token in tokenizer.listed if token.added}
        return tokenizer.loaded_class, tokenizer.vocabulary, tokenizer.merges, added, roles

    if file.kind in (*VOCABULARY_KINDS, "merges"):
        return True
    others = tuple(other for other in model.files.files if other is not file)
    return outline(resolve(replace(model.files, files=others)).tokenizer) != outline(
        model.tokenizer
    )


def _fault(
    model: ModelFacts, file: File, misspelt: bool, repairs: list[Repair], readers: Versions
) -> Diagnostic:
    sentences, fixes = [], [ADVICE_BY_REPAIR[repair] for repair in repairs]
    if misspelt:
        where = " where case matters" if file.name.lower() == file.usual_name else ""
        sentences.append(
            f"transformers looks for {file.usual_name}, so it ignores this file{where}."
        )
    if repairs:
        harm = "fail on it" if file.usual_name.endswith(".json") else "fail on it or misread it"
        loader = named(readers) if readers else "transformers"
        sentences.append(f"The file is malformed ({', '.join(repairs)}), and {loader} can {harm}.")
    edit = SaveCleanly(file.name, file.usual_name if misspelt else file.name)
    # A file that was ignored or misread until now may give a text other ids.
    is_read_anew = misspelt or not file.usual_name.endswith(".json")
    fixable = None if Repair.BAD_SCORES in repairs else safe_if(not is_read_anew)
    fix = fix_by(model, [edit], fixable, after=f": {joined(fixes)}" if fixes else "")
    is_broken = breaks_loading(file, repairs) or (misspelt and _is_missed(model, file))
    return Diagnostic(
        file=file.name,
        key=None,
        message=" ".join(sentences),
        severity="error" if is_broken and 5 in readers else "warning",
        evidence=evidence(misspelt, repairs),
        **fix,
    )
