"""A fine-tune has different stop ids than its base, or an adapter needs one that its base lacks.

Compares `eos_token_id`: that of generation_config.json, or of config.json if there is no such file.
A lost id is a warning, unless there is a chat template and it never writes that token; that, and a
gained id, are info. An adapter runs with its base's stop ids, even if it has a
generation_config.json, so it is a warning if those lack its new eos, or the token that ends a turn
in its new template. Ids that only follow a new eos token are reported by `base-role-changed`.

Why it matters: The model finishes its answer and carries on.

Fix: List every id that can end an answer in `eos_token_id`.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import path_of
from catalog.checks.advice.fixes import in_words
from catalog.checks.analysis.stops import runs_on
from catalog.checks.causes import Report, unless_reported
from catalog.checks.fine_tune import FineTune
from catalog.checks.rule import rule
from catalog.core.edits import SetValue
from catalog.core.model import Cause, Diagnostic
from catalog.core.text import first_few
from catalog.core.wording import evidence, shown_ids
from catalog.loaders.configs.ids import ConfigIds
from catalog.loaders.configs.stop_ids import STOP_KEY


@rule("warning", needs=("files", "base"))
def check(pair: FineTune) -> Iterator[Report]:
    own, of_base = pair.tuned.stop_ids, pair.base.stop_ids
    if inherited := pair.inherited_stop_ids:
        yield from _not_heeded(pair, inherited)
    elif of_base and (file := _config_without_stop_ids(pair, of_base)):
        in_vllm = pair.tuned.also_stops_vllm is not None
        found = Diagnostic(
            file=file,
            key=of_base.key,
            message=(
                f"{of_base.key} has no id, but is {shown_ids(of_base.ids)} in {pair.the_base}. "
                f"transformers reads only {file}, so it never stops."
                + (" vLLM stops only at the tokenizer's eos." if in_vllm else "")
            ),
            fix=in_words([SetValue(file, (STOP_KEY,), _ids_to_restore(pair, of_base))]),
        )
        yield unless_reported(found, Cause("rule", "stop-token-missing"))
    elif own and of_base:
        for found in _changed(pair, own, of_base):
            yield unless_reported(found, Cause("rule", "stop-token-missing"), Cause("key", own.key))


def _config_without_stop_ids(pair: FineTune, of_base: ConfigIds) -> str | None:
    """Return the fine-tune's generation_config.json, if it has lost the base's stop ids."""
    own, file = pair.tuned.stated_stops, pair.tuned.file_of("generation_config")
    is_empty = isinstance(own, ConfigIds) and not own.ids
    return file if is_empty and of_base.file == pair.base.file_of("generation_config") else None


def _ids_to_restore(pair: FineTune, of_base: ConfigIds) -> list[int]:
    """Prefer those of the fine-tune's config.json, which follow any change to its tokens."""
    return next((claim for claim in pair.tuned.config_ids if claim.role == "eos"), of_base).ids


def _changed(pair: FineTune, own: ConfigIds, of_base: ConfigIds) -> Iterator[Diagnostic]:
    renumbered: set[int | None] = {*pair.changed_ids, *pair.rowless}
    renumbered |= {new for old, new, _ in pair.changes.moved if old in of_base.ids}
    if eos := pair.changed_roles.get("eos"):
        renumbered |= {eos.id, pair.base.roles["eos"].id}
    lost = [i for i in of_base.ids if i not in own.ids and i not in renumbered]
    if not lost and renumbered.issuperset(set(own.ids) - set(of_base.ids)):
        return
    message = f"{own.key} is {shown_ids(own.ids)}, but {shown_ids(of_base.ids)} in {pair.the_base}."
    if in_both := [pair.base.shown_id(i) for i in lost if i != pair.tuned.also_stops_vllm]:
        message += f" Generation no longer stops at {first_few(in_both)}."
    if (eos_id := pair.tuned.also_stops_vllm) in lost:
        message += (
            f" transformers no longer stops at {pair.base.shown_id(eos_id)}, while vLLM does "
            "because that token is the tokenizer's eos."
        )
    needed = [i for i in lost if _may_be_written(pair, i)]
    yield Diagnostic(
        file=own.file,
        key=own.key,
        message=message,
        fix=(
            in_words([SetValue(own.file, path_of(own.key), [*own.ids, *needed])])
            if needed
            else "none is needed if the model was trained that way"
        ),
        severity="warning" if needed else "info",
        evidence=evidence(lost),
    )


def _may_be_written(pair: FineTune, token_id: int) -> bool:
    """Return whether the model may end an answer with this id. Only a chat template can tell."""
    token = pair.base.token_at(token_id)
    return not pair.tuned.tokenizer.templates or token is None or pair.tuned.template_writes(token)


def _not_heeded(pair: FineTune, stop: ConfigIds) -> Iterator[Diagnostic]:
    tuned = pair.tuned
    if (token_id := pair.unheeded_eos) is not None:
        file, key = tuned.file_of("tokenizer_config"), "eos_token"
        what = "The adapter's eos is"
    elif (token_id := _unheeded_turn_end(pair, stop)) is not None:
        file, key = tuned.tokenizer.templates[0].source, None
        what = "The adapter's chat template ends an assistant's turn with"
    else:
        return
    # vLLM serves an adapter with the tokenizer of its base.
    harm = runs_on(pair.base, token_id)
    if own := tuned.file_of("generation_config"):
        harm += f" The adapter's own {own} is not read."
    yield Diagnostic(
        file=file,
        key=key,
        message=(
            f"{what} {tuned.shown_id(token_id)}, but {pair.the_base} stops only at "
            f"{shown_ids(stop.ids)}, according to its {stop.file}. {harm}"
        ),
        fix=f"pass eos_token_id={shown_ids([*stop.ids, token_id])} when generating",
        causes=frozenset({Cause("role", "eos")} if key == "eos_token" else ()),
    )


def _unheeded_turn_end(pair: FineTune, stop: ConfigIds) -> int | None:
    """Return the id that ends a turn in the adapter's new template, unless it stops there."""
    tokenizer = pair.tuned.tokenizer
    old = {template.text for template in pair.base.tokenizer.templates}
    special = {listed.token: listed.id for listed in tokenizer.listed if listed.special}
    ids = [
        special[piece]
        for template, probed in pair.tuned.templates
        if template.text not in old
        for ending in probed.endings(plain=True)
        for piece in (*ending.markers, *ending.words)
        if piece in special
    ]
    moved = {new_id for _, new_id, _ in pair.changes.moved}
    return ids[0] if ids and {*stop.ids, *pair.rowless, *moved}.isdisjoint(ids) else None
