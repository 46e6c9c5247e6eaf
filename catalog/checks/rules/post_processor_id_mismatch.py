"""The post-processor inserts a token with a different id than the vocabulary gives it.

The post-processor of tokenizer.json keeps its own copy of the id of each token that it adds around
a text, such as bos. Fires when one of them, inside a Sequence or not, is not that token's id, or is
no token's id. The usual cause is a tokenizer that was trained anew from another's pipeline.

Why it matters: Every text starts or ends with the wrong token, or with an id that has no row.

Fix: Write the vocabulary's ids into the post-processor. Every text then gets other ids.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from catalog.checks.advice.edits import saved_steps
from catalog.checks.advice.fixes import advice, fix_by
from catalog.checks.causes import Report, Symptoms
from catalog.checks.rule import rule
from catalog.core.edits import Edit, KeyPath, SetValue
from catalog.core.json_values import as_list, as_mapping
from catalog.core.model import Cause, Diagnostic
from catalog.core.text import first_few
from catalog.core.wording import evidence, joined, shown
from catalog.loaders.facts import ModelFacts
from catalog.loaders.pipeline import Inserted


class _Fault(NamedTuple):
    token: str | None
    id: int
    what: str
    remedy: str


@rule("error", fixable="unsafe", follows=("token-id-conflict",))
def check(model: ModelFacts) -> Iterator[Report]:
    saved, pipeline = model.folder.tokenizer_json, model.folder.pipeline
    if not (saved and pipeline) or model.uses[saved.name] != "loaded":
        return
    layouts = [layout for wrapper in pipeline.post_processor for layout in wrapper]
    inserted = dict.fromkeys(
        (piece.token, piece.id)
        for layout in layouts
        for piece in layout
        if isinstance(piece, Inserted) and type(piece.id) is int
    )
    faults = [fault for token, i in inserted if (fault := _fault(model, token, i))]
    describe = partial(_finding, model, saved.name)
    yield Symptoms(faults, lambda fault: [Cause("token", fault.token)], describe)


def _finding(model: ModelFacts, file: str, faults: list[_Fault]) -> Iterator[Diagnostic]:
    own_ids = {fault.token: model.id_of(fault.token) for fault in faults if fault.token}
    edits = list(_edits(model, file, own_ids))
    if len(edits) >= len(faults):
        fix = fix_by(model, edits, "unsafe")
    else:
        fix = advice(f"in the post_processor of {file}, {joined(f.remedy for f in faults[:3])}")
    yield Diagnostic(
        file=file,
        key="post_processor",
        message=(
            f"The post-processor {first_few([fault.what for fault in faults])}. Loaders that use "
            "this post-processor put the wrong id into every text."
        ),
        evidence=evidence(
            [(f.token, f.id, own_ids[f.token]) for f in faults if f.token], len(faults)
        ),
        **fix,
    )


def _edits(model: ModelFacts, file: str, own_ids: dict[str, int | None]) -> Iterator[Edit]:
    for path, step in saved_steps(model, "post_processor"):
        written: list[tuple[KeyPath, object]] = []
        for key in ("cls", "sep"):
            written += (((key, 1), token) for token in as_list(step.get(key))[:1])
        for name, entry in as_mapping(step.get("special_tokens")).items():
            tokens = enumerate(as_list(as_mapping(entry).get("tokens")))
            written += ((("special_tokens", name, "ids", i), token) for i, token in tokens)
        for place, token in written:
            if (
                isinstance(token, str)
                and token not in model.appended
                and own_ids.get(token) is not None
            ):
                yield SetValue(file, (*path, *place), own_ids[token])


def _fault(model: ModelFacts, token: str | None, token_id: int) -> _Fault | None:
    owner = model.token_at(token_id)
    own_id = None if token is None or token in model.appended else model.id_of(token)
    if own_id == token_id:
        return None
    if token is not None and own_id is not None:
        what = f"gives {shown(token)} the id {token_id}, but the vocabulary gives it {own_id}"
        return _Fault(token, token_id, what, f"give {shown(token)} the id {own_id}")
    if token is not None and owner not in (None, token):
        what = (
            f"gives {shown(token)}, which is not in the vocabulary, the id "
            f"{model.shown_id(token_id)}"
        )
        return _Fault(token, token_id, what, f"name the token that id {token_id} is meant to be")
    if owner is None:
        what = f"inserts the id {token_id}, which no token has"
        return _Fault(token, token_id, what, f"replace the id {token_id}")
    return None
