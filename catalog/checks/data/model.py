"""The few facts of a model that rows are compared with. A worker can be sent them."""

import re
from typing import NamedTuple

import msgspec

from catalog.core.model import Model
from catalog.loaders.configs.architecture import NetworkKind
from catalog.loaders.token_facts import TokenFacts


class Limit(NamedTuple):
    tokens: int
    source: str
    """The key and the file that give it."""


class TrainedModel(msgspec.Struct, frozen=True, kw_only=True):
    is_decoder: bool
    """Whether it may continue its prompt, and so has to learn to stop."""
    generates: bool
    stop_ids: frozenset[int]
    stop_token: str | None
    """The stop token to name in advice."""
    bos: tuple[str, int] | None
    pad_id: int | None
    special_ids: tuple[tuple[str, int], ...]
    control_tokens: frozenset[str]
    """The special tokens that start, end or pad a text or a turn."""
    token_end: int | None
    """One more than the highest id that has a token."""
    embedding_rows: Limit | None
    own_limit: Limit | None
    """The length at which rows are cut if no other is given."""
    most_tokens: Limit | None
    """The longest row that the network takes."""
    known_roles: frozenset[str]
    answer_headers: tuple[str, ...]


_USUAL_ROLES = frozenset({"system", "user", "assistant", "tool"})
# Some tokenizers have a line break, or a plain word, as a special token.
_IS_NO_MARKER = re.compile(r"[\w\s]*|.", re.DOTALL).fullmatch


def trained_model(model: Model, kind: NetworkKind | None, positions: Limit | None) -> TrainedModel:
    from catalog.loaders.templates.demands import roles_named

    tokenizer = model.tokenizer
    facts = TokenFacts(tokenizer, model.files, knows_stop_ids=True)
    stop_ids = _stop_ids(facts)
    roles = {role.token: role.id for role in tokenizer.roles if role.token and role.id is not None}
    specials = roles | {each.token: each.id for each in tokenizer.listed if each.special}
    markers = (marker for _, probed in facts.templates for marker in probed.markers)
    control = {*map(facts.role_token, ("bos", "eos", "pad")), *map(facts.token_at, stop_ids)}
    bos, bos_id, eos_id = facts.role_token("bos"), facts.role_id("bos"), facts.role_id("eos")
    stop = eos_id if eos_id in stop_ids else min(stop_ids, default=None)
    length, rows = tokenizer.model_max_length, tokenizer.embedding_rows
    stated = Limit(length, "the tokenizer's model_max_length") if length and length > 0 else None
    ends = [tokenizer.vocabulary.end] if tokenizer.vocabulary else []
    headers = ((probed.assistant_start or "").strip() for _, probed in facts.templates)
    working = (template for template, probed in facts.templates if not probed.syntax_error)
    return TrainedModel(
        is_decoder=kind in ("decoder", None),
        generates=kind != "encoder",
        stop_ids=stop_ids,
        stop_token=None if stop is None else facts.token_at(stop),
        bos=(bos, bos_id) if bos and bos_id is not None else None,
        pad_id=facts.role_id("pad"),
        special_ids=tuple(sorted(each for each in specials.items() if not _IS_NO_MARKER(each[0]))),
        control_tokens=frozenset(specials.keys() & {*control, *markers}),
        token_end=max([*ends, *(id_ + 1 for id_ in facts.listed_tokens)]) if ends else None,
        embedding_rows=Limit(rows, tokenizer.embedding_rows_source or "") if rows else None,
        own_limit=min(filter(None, (positions, stated)), key=lambda x: x.tokens, default=None),
        most_tokens=positions or stated,
        known_roles=_USUAL_ROLES.union(*(roles_named(template.text) for template in working)),
        answer_headers=tuple(filter(None, headers)),
    )


def _stop_ids(facts: TokenFacts) -> frozenset[int]:
    """Return the ids at which some runtime stops. If those are unknown, any turn end may be one."""
    ids = {stop.id for stop in facts.tokenizer.stop_tokens}
    if None in ids:
        ends = (end for _, probed in facts.templates for end in facts.turn_ends(probed))
        ids |= {token_id for end in ends for _, token_id in end}
    return frozenset(id_ for id_ in (*ids, facts.role_id("eos")) if id_ is not None)
