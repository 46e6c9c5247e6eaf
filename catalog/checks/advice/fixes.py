"""A finding's fix. Its sentence is made from its edits, so that the two cannot differ."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

from catalog.checks.advice.gguf_commands import command_for
from catalog.checks.analysis.stops import keeps_sound_answers
from catalog.core.edits import Edit, Fixable, KeyPath, RemoveValue, RenameKey, SetValue
from catalog.core.wording import as_json, joined, shown, shown_tokens
from catalog.loaders.facts import ModelFacts

_MOST_CHANGES_SHOWN = 8
_SENTENCES = {
    "set": "set {what}{whose} in {files}",
    "add": "add {what} in {files}",
    "remove": "remove {what} from {files}",
    "rename": "rename {what} in {files}",
    "save": "{what} cleanly",
}


class Fix(TypedDict):
    """The fields of a Diagnostic that say what to do."""

    fix: str
    fixable: Fixable | None
    edits: tuple[Edit, ...]


def advice(text: str) -> Fix:
    return Fix(fix=text, fixable=None, edits=())


def fix_by(
    model: ModelFacts,
    edits: Sequence[Edit],
    fixable: Fixable | None,
    *,
    before: str = "",
    after: str = "",
    tokens: Sequence[str] = (),
) -> Fix:
    """Return a fix that makes these edits, with its sentence.

    The fix is only advice if `fixable` is None, or if one of the files is not ours to edit.
    `before` and `after` add a condition or a caution. `tokens` are those whose entries change.
    """
    if model.gguf:
        commands = (command_for(edit, model.gguf[1]) or in_words([edit]) for edit in edits)
        return advice(before + joined(commands) + after)
    text = before + in_words(edits, tokens) + after
    if fixable is None or not all(_can_edit(model, name) for name in {e.file for e in edits}):
        fixable = None
    elif any(_takes_judgement(model, edit) for edit in edits):
        fixable = "unsafe"
    return Fix(fix=text, fixable=fixable, edits=tuple(edits))


def _takes_judgement(model: ModelFacts, edit: Edit) -> bool:
    """Return whether an edit may move the end of a sound answer, or pad with a token in use."""
    if not isinstance(edit, SetValue):
        return False
    ids = [i for i in (edit.value if type(edit.value) is list else [edit.value]) if type(i) is int]
    if edit.path[-1] == "pad_token_id":
        # Generation only fills finished answers with its pad id, which may well be eos.
        is_for_model = model.architecture is not None and edit.file == model.architecture.file
        return is_for_model and any(pad_has_another_job(model, token_id) for token_id in ids)
    stop = model.stop_ids or model.empty_stop_key
    is_stop = stop and (stop.file, stop.key) == (edit.file, ".".join(map(str, edit.path)))
    return bool(is_stop) and not model.never_generates and not keeps_sound_answers(model, ids)


def pad_has_another_job(model: ModelFacts, token_id: int) -> bool:
    """Return whether a token must be learnt. A model's pad row gets no gradient."""
    token = model.token_at(token_id)
    if token is None:
        return False
    # T5 and its kin start their decoder with the pad token, and a CTC model's blank is it.
    return model.jobs.has_job(token, token_id, "pad", "unk", "decoder_start", "blank")


def safe_if(is_certain: object) -> Fixable:
    return "safe" if is_certain else "unsafe"


def _can_edit(model: ModelFacts, name: str) -> bool:
    files = model.files
    if files.in_ollama or name in files.not_downloaded:
        return False
    if file := model.file_by_name.get(name):
        return file.document is not None
    # Only transformers would look for a file that we add.
    return model.is_folder


def in_words(edits: Iterable[Edit], tokens: Sequence[str] = ()) -> str:
    """Describe each change once, with the files that it is made in."""
    files_by_change: dict[tuple[str, str], dict[str, None]] = {}
    named = shown_tokens(tokens) if tokens else None
    for edit in edits:
        files_by_change.setdefault(_change(edit, named), {})[edit.file] = None
    clauses: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for (verb, what), files in files_by_change.items():
        clauses.setdefault((verb, tuple(files)), []).append(what)
    whose = f" for {named}" if named else ""
    return joined(
        _SENTENCES[verb].format(what=_some(changes), whose=whose, files=joined(files))
        for (verb, files), changes in clauses.items()
    )


def _some(changes: list[str]) -> str:
    more = len(changes) - _MOST_CHANGES_SHOWN
    return joined(changes if more < 2 else [*changes[:_MOST_CHANGES_SHOWN], f"{more} more"])


def _change(edit: Edit, tokens: str | None) -> tuple[str, str]:
    """Return the verb for an edit, and the words that follow it. `tokens` are already in words."""
    match edit:
        case SetValue(path=[*within, _], value={"content": str(token)}) if within:
            return "add", f"{tokens or shown_tokens([token])} to {_key(tuple(within))}"
        case SetValue(path=path, value={"type": str(kind), "special_tokens": dict(added)}):
            adds = joined(map(shown, added)) if added else "nothing"
            return "set", f"{_key(path)} to a {kind} that adds {adds}"
        case SetValue(path=path, value=value):
            return "set", f"{_key(path[-1:] if tokens else path)} to {as_json(value)}"
        case RemoveValue(path=path):
            return "remove", _key(path)
        case RenameKey(path=path, name=name):
            return "rename", f"{_key(path)} to {as_json(name)}"
    if edit.name == edit.file:
        return "save", f"save {edit.file}"
    return "save", f"rename {as_json(edit.file)} to {as_json(edit.name)} and save it"


def _key(path: KeyPath) -> str:
    # To its reader, a token that is written as an object is its content.
    steps = path[:-1] if len(path) > 1 and path[-1] == "content" else path
    return as_json(".".join(map(str, steps)))
