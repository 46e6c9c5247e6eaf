"""Compares what two models' files state, apart from their tokens' ids and chat templates."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Any

from catalog.compare.ids import Reflagged
from catalog.core.file_kinds import MODEL_KINDS
from catalog.core.model import Model
from catalog.core.tokenizer import FLAGS, Tokenizer
from catalog.loaders.configs.ids import ID_SUFFIXES
from catalog.loaders.encoding.settings import SAVING_KEYS
from catalog.loaders.pipeline import Pipeline, truncation_of
from catalog.records import Change, Section

_PIPELINE_KEYS = ("normalizer", "pre_tokenizer", "post_processor", "decoder")
_PIPELINE_FIELDS = ("algorithm", "lowercases", "adds_bos", "adds_eos", "padding_side")
_SIZE_FIELDS = ("vocab_size", "embedding_rows")
_IN_OTHER_SECTIONS = {
    *(*_PIPELINE_KEYS, "piece_normalizer", "role_to_token"),
    *("additional_special_tokens", "extra_special_tokens", "chat_template", "model_max_length"),
}
_LOADED_KINDS = {*MODEL_KINDS, "merges", "model_config"}
_FILE_OF_KIND = {"model_config": "config", "tokenizer_json": "tokenizer"}


def stated_changes(a: Model, b: Model, reflagged: Iterable[Reflagged]) -> Iterator[Change]:
    first, second = a.tokenizer, b.tokenizer
    yield from _role_changes(first, second)
    yield from _flag_changes(first, second)
    yield from _added_changes(reflagged)
    yield from _merge_changes(first, second)
    yield from _where_both_know(
        "pipeline", *(_fields(t, _PIPELINE_FIELDS) for t in (first, second))
    )
    yield from _stage_changes(a, b)
    yield from _where_both_know("sizes", *(_fields(t, _SIZE_FIELDS) for t in (first, second)))
    in_both = kinds_with_settings(a) & kinds_with_settings(b)
    compare = _differing if "tokenizer_config" in in_both else _where_both_know
    yield from compare("sizes", *(_fields(t, ("model_max_length",)) for t in (first, second)))
    yield from _setting_changes(a, b)
    yield from _differing("declared_ids", _declared(a, in_both), _declared(b, in_both))


def unreadable_files(model: Model) -> list[str]:
    """Return the names of the files that cannot be read, and on which the tokenizer may depend."""
    return [f.name for f in model.files if f.is_needed_but_unreadable and f.kind in _LOADED_KINDS]


def is_as_written(change: Change) -> bool:
    """Return whether a stated change is between one file of each model, whatever the others say."""
    is_saved_stage = change.section == "pipeline" and change.key in _PIPELINE_KEYS
    return is_saved_stage or change.section in ("merges", "settings", "declared_ids")


def kinds_with_settings(model: Model) -> set[str]:
    return {file.kind for file in model.files if file.settings}


def _differing(section: Section, a: Mapping[str, Any], b: Mapping[str, Any]) -> Iterator[Change]:
    for key in {**a, **b}:
        if a.get(key) != b.get(key):
            yield Change(section, key, a.get(key), b.get(key))


def _where_both_know(
    section: Section, a: Mapping[str, Any], b: Mapping[str, Any]
) -> Iterator[Change]:
    return (change for change in _differing(section, a, b) if change.key in a and change.key in b)


def _fields(tokenizer: Tokenizer, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(tokenizer, name)) is not None}


def unknown_roles(tokenizer: Tokenizer) -> set[str]:
    return {r.role for r in tokenizer.roles if r.status == "unknown" and r.token is None}


def _role_changes(a: Tokenizer, b: Tokenizer) -> Iterator[Change]:
    unknown = unknown_roles(a) | unknown_roles(b)
    # A file that hides one role may hide others, so a role that is absent proves nothing.
    compare = _where_both_know if unknown else _differing
    for change in compare("roles", _roles(a), _roles(b)):
        if change.key not in unknown and not _only_an_id_is_unknown(change.a, change.b):
            yield change


def _only_an_id_is_unknown(a: object, b: object) -> bool:
    if not (isinstance(a, dict) and isinstance(b, dict)):
        return False
    return a["token"] == b["token"] and None in (a["id"], b["id"])


def _roles(tokenizer: Tokenizer) -> dict[str, Any]:
    roles: dict[str, Any] = {}
    for role in tokenizer.roles:
        if role.role == "additional":
            roles.setdefault("additional", []).append(role.token or "")
        else:
            roles[role.role] = None if role.token is None else {"token": role.token, "id": role.id}
    roles.get("additional", []).sort()
    return roles


def _flag_changes(a: Tokenizer, b: Tokenizer) -> Iterator[Change]:
    in_b = {token.token: token for token in b.listed}
    for token in a.listed:
        if other := in_b.get(token.token):
            pairs = {flag: (getattr(token, flag), getattr(other, flag)) for flag in FLAGS}
            if differing := {flag: p for flag, p in pairs.items() if set(p) == {True, False}}:
                old, new = (
                    {flag: pair[side] for flag, pair in differing.items()} for side in (0, 1)
                )
                yield Change("flags", token.token, old, new)


def _added_changes(reflagged: Iterable[Reflagged]) -> Iterator[Change]:
    for token, a, b in reflagged:
        if a is None or b is None:
            yield Change("flags", token, {"added": a is not None}, {"added": b is not None})


def _merge_changes(a: Tokenizer, b: Tokenizer) -> Iterator[Change]:
    if not a.merges or not b.merges or a.merges.fingerprint == b.merges.fingerprint:
        return
    old, new = a.merges.rules(), b.merges.rules()
    rank = next(
        (at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), None
    )
    yield from _differing("merges", {"count": len(old)}, {"count": len(new)})
    in_a, in_b = set(old), set(new)
    yield Change("merges", "not_in_other", len(in_a - in_b), len(in_b - in_a))
    if rank is not None:
        first = ({"rank": rank, "rule": rules[rank]} for rules in (old, new))
        yield Change("merges", "first_difference", *first)


def _values(model: Model) -> dict[str, dict[str, str]]:
    """Return each key's JSON text by kind of file, so that a file's name does not matter."""
    by_kind: dict[str, dict[str, str]] = {}
    for file in model.files:
        if file.settings and not (
            file.kind == "tokenizer_json" and file.spare and file.kind in by_kind
        ):
            by_kind.setdefault(file.kind, {}).update(file.settings)
    return by_kind


def _saved(model: Model) -> tuple[dict[str, Any], Pipeline] | None:
    """Return the keys and the steps of the tokenizer.json that is loaded, if there is one."""
    files = [file for file in model.files if file.kind == "tokenizer_json" and file.settings]
    if not files:
        return None
    values = {key: json.loads(v) for key, v in min(files, key=lambda f: f.spare).settings}
    return values, Pipeline.of(values, model.tokenizer.algorithm)


def _stage_changes(a: Model, b: Model) -> Iterator[Change]:
    """Yield each saved stage whose effect differs, in the form in which it is saved."""
    if (first := _saved(a)) and (second := _saved(b)):
        for key in _PIPELINE_KEYS:
            if _effect(first[1], key) != _effect(second[1], key):
                old, new = first[0].get(key), second[0].get(key)
                yield from _differing("pipeline", {key: old}, {key: new})


def _effect(pipeline: Pipeline, key: str) -> object:
    if key == "post_processor":
        return pipeline.layouts("single"), pipeline.layouts("pair")
    return getattr(pipeline, key)


def _settings(a: Model, b: Model) -> list[dict[str, dict[str, str]]]:
    """Return both models' settings, without those of tokenizer.json that differ only in form."""
    sides = [_values(a), _values(b)]
    if (first := _saved(a)) and (second := _saved(b)):
        alike = ["version"]
        alike += ["model"] if first[1].model == second[1].model else []
        alike += ["truncation"] if truncation_of(first[0]) == truncation_of(second[0]) else []
        for side, key in product(sides, alike):
            side["tokenizer_json"].pop(key, None)
    return sides


def _setting_changes(a: Model, b: Model) -> Iterator[Change]:
    in_a, in_b = _settings(a, b)
    for kind in sorted(in_a.keys() & in_b.keys() - {"added_tokens"}, reverse=True):
        old, new = (
            {
                _key_in(kind, key): json.loads(value)
                for key, value in values[kind].items()
                if _is_setting(key, value) and in_a[kind].get(key) != in_b[kind].get(key)
            }
            for values in (in_a, in_b)
        )
        yield from _differing("settings", old, new)


def _is_setting(key: str, value: str) -> bool:
    is_role = key.endswith("_token") and value not in ("true", "false")
    is_elsewhere = key in _IN_OTHER_SECTIONS or key.endswith((*ID_SUFFIXES, "chat_template"))
    return not (is_role or is_elsewhere or key in SAVING_KEYS)


def _declared(model: Model, kinds: set[str]) -> dict[str, Any]:
    kind_of = {file.name: file.kind for file in model.files}
    ids: dict[str, list[int]] = {}
    for claim in model.tokenizer.declared_ids:
        if (kind := kind_of.get(claim.file, "")) in kinds:
            ids.setdefault(_key_in(kind, claim.key), []).append(claim.id)
    return {key: values[0] if len(values) == 1 else values for key, values in ids.items()}


def _key_in(kind: str, key: str) -> str:
    return f"{_FILE_OF_KIND.get(kind, kind)}.{key}"
