"""The catalog can read a file, but transformers fails on it, misreads it or ignores it.

Fires once for each file of a model folder that loading needs, and that has a misspelt name, such as
`tokenizer_config (1).json`, or needed a repair that transformers does not make, as for a trailing
comma, a comment, a byte order mark, UTF-16 or a Markdown fence. CRLF line ends, NaN and duplicate
keys are not reported. Nor are loose files, or files that AutoTokenizer does without, such as a
vocab.json beside a tokenizer.json. It is an error if transformers 5 fails, or gets other tokens or
roles, and otherwise a warning.

Why it matters: Loading stops with a parse error, or goes on with other tokens and settings than the
catalog shows.

Fix: Save the bare content as UTF-8 without a byte order mark, under the usual name. That is unsafe
for a misspelt name and for a file that is not JSON, since loading ignored or misread it until now.
"""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from catalog.checks.advice.fixes import fix_by, safe_if
from catalog.checks.advice.obstacles import Loaders, named, severity_for
from catalog.checks.rule import rule
from catalog.core.documents import File
from catalog.core.edits import SaveCleanly
from catalog.core.file_kinds import VOCABULARY_KINDS, FileKind
from catalog.core.model import Diagnostic
from catalog.core.tokenizer import Tokenizer
from catalog.core.wording import evidence, joined
from catalog.loaders.classes.requirements import files_of
from catalog.loaders.facts import ModelFacts
from catalog.loaders.resolve import resolve
from catalog.loaders.versions import Versions
from catalog.sources.file_names import meaning_of

_WIDE = ("UTF-16", "UTF-32")
_AS_UTF_8 = "save it as UTF-8 without a byte order mark"
_NO_ADDED_TOKENS = "no list of added tokens"
_NO_SCORE = "pieces without one score"
# What to do about each repair that transformers does not make.
_FIX_BY_REPAIR = {
    "byte order mark": _AS_UTF_8,
    **dict.fromkeys(_WIDE, _AS_UTF_8),
    "Markdown fence": "delete the ``` lines and any text outside them",
    "trailing NUL or Ctrl-Z": "delete the NUL or Ctrl-Z bytes at the end",
    "table pipes": "delete the | at each end of each line",
    "text above": "delete the text above the content",
    "text below": "delete the text below the JSON",
    "comments": "delete the comments",
    "trailing commas": "delete each comma that no item follows",
    "non-breaking spaces": "put plain spaces in place of the non-breaking ones",
    "Python's True, False or None": "write true, false and null for True, False and None",
    "numbers as strings": "take the quotes off the ids and sizes",
    "whole numbers with a decimal point": "write the ids and sizes without a decimal point",
    "flags as numbers or strings": "write each token's flags as true or false",
    "added tokens without whole flags": "write each added token as an object with no null in it",
    "null for the added tokens": 'write [] for the null "added_tokens"',
    _NO_ADDED_TOKENS: 'add "added_tokens", even if it is []',
    _NO_SCORE: "give each entry of model.vocab one number as its score",
    "an object for the merges": "write [] for the {} of model.merges",
    "blank lines": "delete the blank lines",
    "CR line ends": "end each line with a line feed",
    "stray spaces": "leave one space on each line, between the two tokens",
}
_NUMBERS = ("numbers as strings", "whole numbers with a decimal point")
_FORGIVEN: Mapping[FileKind, tuple[str, ...]] = {
    "added_tokens": _NUMBERS[1:],
    "generation_config": _NUMBERS,
}
_FILES_OF_LINES = ("vocab_txt", "merges")


@rule("error", fixable="safe", needs=())
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if not model.is_folder:
        return
    for file in model.files.files:
        misspelt = _is_misspelt(model, file)
        repairs = _fatal_repairs(model, file)
        if (misspelt or repairs) and file.document:
            readers = Loaders(model).of_file(file)
            if _is_needed(model, file) or (
                repairs and readers and model.uses[file.name] == "spare"
            ):
                yield _fault(model, file, misspelt, repairs, readers)


def _is_misspelt(model: ModelFacts, file: File) -> bool:
    if file.name == file.usual_name:
        return False
    is_sought = model.class_ is not None and file.usual_name in files_of(model.class_)
    return is_sought or meaning_of(file.name).misspelt


def _fatal_repairs(model: ModelFacts, file: File) -> list[str]:
    repairs = file.document.repairs if file.document else ()
    if file.kind == "merges" and model.choice.is_python_backed:
        # Classes written in Python split each line for themselves, and more leniently.
        return [repair for repair in repairs if repair in _WIDE]
    return [
        repair
        for repair in repairs
        if repair in _FIX_BY_REPAIR and repair not in _FORGIVEN.get(file.kind, ())
        if repair != "CR line ends" or file.kind in _FILES_OF_LINES
        if repair != _NO_ADDED_TOKENS or model.folder.legacy
    ]


def _is_needed(model: ModelFacts, file: File) -> bool:
    if model.uses[file.name] != "loaded":
        return False
    if file.kind == "merges":
        return model.class_ is not None
    return file.kind not in VOCABULARY_KINDS or not model.custom_code


def _breaks_loading(file: File, repairs: list[str]) -> bool:
    """Whether a loader that opens the file fails on it, or takes wrong tokens from it."""
    if file.kind == "chat_template" and file.usual_name.endswith(".jinja"):
        return any(repair in _WIDE for repair in repairs)
    return bool(repairs)


def _is_missed(model: ModelFacts, file: File) -> bool:
    """Whether the folder gives another tokenizer, or none, when this file is ignored."""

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
    model: ModelFacts, file: File, misspelt: bool, repairs: list[str], readers: Versions
) -> Diagnostic:
    sentences, fixes = [], [_FIX_BY_REPAIR[repair] for repair in repairs]
    if misspelt:
        where = " where case matters" if file.name.lower() == file.usual_name else ""
        sentences.append(f"transformers looks for {file.usual_name}, so ignores this file{where}.")
    if repairs:
        harm = "fail on it" if file.usual_name.endswith(".json") else "fail on it or misread it"
        loader = named(readers) if readers else "transformers"
        sentences.append(f"The file needs repair ({', '.join(repairs)}), and {loader} can {harm}.")
    edit = SaveCleanly(file.name, file.usual_name if misspelt else file.name)
    # A file that was ignored or misread until now may give a text other ids.
    is_read_anew = misspelt or not file.usual_name.endswith(".json")
    fixable = None if _NO_SCORE in repairs else safe_if(not is_read_anew)
    fix = fix_by(model, [edit], fixable, after=f": {joined(fixes)}" if fixes else "")
    is_broken = _breaks_loading(file, repairs) or (misspelt and _is_missed(model, file))
    severity = severity_for(readers) if is_broken else "warning"
    return Diagnostic(
        file=file.name,
        key=None,
        message=" ".join(sentences),
        severity=severity,
        evidence=evidence(misspelt, repairs),
        **fix,
    )
