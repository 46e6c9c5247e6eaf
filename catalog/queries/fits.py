"""Finds the models in the catalog that fit a given model for a use, without loading them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from sqlalchemy import ColumnElement, Connection, Text, case, func, null, select

from catalog.compare.ids import IdComparison, compare_ids, may_agree
from catalog.compare.tokens_by_id import ComparableBase, Flags, Listed, TokensById, flags_by_id
from catalog.compare.uses.network import KIND_KEYS, SIZE_KEYS, Network, describing_kind, network_in
from catalog.compare.uses.traits import TRAIT_COLUMNS, Traits
from catalog.compare.uses.verdicts import judge
from catalog.compare.wording import short_names, unknown_tokens, why_stale
from catalog.core.choices import Use
from catalog.core.model import NamedModel
from catalog.core.tokenizer import FLAGS
from catalog.core.vocabulary import Vocabulary
from catalog.db.load import VOCABULARIES, load_long_text
from catalog.db.tables import (
    long_text,
    model,
    model_file,
    setting_entry,
    token_entry,
    token_list,
    token_set,
    token_set_list,
)
from catalog.queries.common import VOCABULARY_IS_USED, among, grouped, incomplete_models, plain_rows
from catalog.records import Answer, Fit, Verdict
from catalog.results import Listing

# Models with equal traits share one verdict, so its reason cannot hold the name of one.
_OTHER = "the listed model"
_Kind = tuple[str, bool, str | None]
"""A vocabulary's fingerprint, whether it is a GGUF file's, and its algorithm."""
_DESCRIBING_KIND = case((model.c.is_gguf, describing_kind(True)), else_=describing_kind(False))
# This selects the settings of the file that `network_of` reads.
_NETWORK_SET = (
    select(model_file.c.setting_set_id)
    .where(model_file.c.model_id == model.c.id, model_file.c.kind == _DESCRIBING_KIND)
    .where(model_file.c.setting_set_id.is_not(None))
    .order_by(model_file.c.name)
    .limit(1)
    .scalar_subquery()
)


def fits(connection: Connection, own: NamedModel, use: Use, limit: int | None) -> Listing[Fit]:
    fitting: list[tuple[str, str]] = []
    unknown: list[tuple[str, str]] = []
    for name, answer, reason in _verdicts(connection, own, use):
        if answer != "no":
            (fitting if answer == "yes" else unknown).append((name, reason))
    found = (Fit(other, use, reason) for other, reason in sorted(fitting)[:limit])
    return Listing(found, len(fitting), dict(sorted(unknown)), of=Fit)


def _verdicts(
    connection: Connection, own: NamedModel, use: Use
) -> Iterator[tuple[str, Answer, str]]:
    """Yield a name, a verdict and a reason for each other model that may fit."""
    others, tokenizer = model.c.name != own.name, own.model.tokenizer
    own_name = short_names(own.name, _OTHER)[0]
    if tokenizer.vocabulary is None or tokenizer.vocab_size is None or own.stale:
        why = (
            why_stale(own_name)
            if own.stale
            else unknown_tokens([(own_name, tokenizer.why_incomplete)])
        )
        for (name,) in plain_rows(connection, select(model.c.name).where(others)):
            yield name, "unknown", why
        return
    for name, cause in incomplete_models(connection, others).items():
        yield name, "unknown", unknown_tokens([(_OTHER, cause)])
    own_ids, own_traits = TokensById.of(tokenizer), Traits.of(own, own_name)
    related = _related_vocabularies(connection, own_ids.base)
    fingerprints = {kind[0] for kind in related}
    candidates = (among(model.c.vocabulary, fingerprints), model.c.vocab_size.is_not(None), others)
    sets = select(model.c.token_set_id).where(*candidates)
    links = select(token_set_list.c.set_id, token_set_list.c.list_id).join(token_list)
    lists_by_set = grouped(
        connection, links.where(~token_list.c.is_base, token_set_list.c.set_id.in_(sets))
    )
    entries = _entries(connection, {i for lists in lists_by_set.values() for i in lists})

    specs_at = cache(partial(load_long_text, connection))

    @cache
    def of_list(base: ComparableBase, list_id: int) -> tuple[dict[int, str], dict[int, Flags]]:
        return base.extra_tokens(entries[list_id]), flags_by_id(entries[list_id])

    @cache
    def compared_ids(base: ComparableBase, set_id: int) -> IdComparison:
        extra: dict[int, str] = {}
        added: dict[int, Flags] = {}
        for list_id in lists_by_set[set_id]:
            more, flags = of_list(base, list_id)
            extra |= more
            added |= flags
        return compare_ids(own_ids, TokensById(base, extra, added, complete=True))

    needs_networks = use != "data"
    networks = _networks(connection, use, candidates) if needs_networks else {}
    undescribed = Network()

    @cache
    def verdict_on(
        network: Network,
        fingerprint: str,
        set_id: int,
        spelling: str,
        specs_id: int | None,
        *columns: Any,
    ) -> Verdict | None:
        traits = Traits(_OTHER, spelling, specs_at(specs_id), network, *columns)
        base = related.get((fingerprint, traits.is_gguf, traits.algorithm))
        return base and judge(use, compared_ids(base, set_id), own_traits, traits)

    query = select(
        model.c.name,
        _NETWORK_SET if needs_networks else null(),
        model.c.vocabulary,
        model.c.token_set_id,
        token_set.c.spelling,
        model.c.specs_id,
    )
    query = query.add_columns(*(model.c[column] for column in TRAIT_COLUMNS)).join(token_set)
    for row in plain_rows(connection, query.where(*candidates)):
        if verdict := verdict_on(networks.get(row[1], undescribed), *row[2:]):
            yield row[0], verdict.verdict, verdict.reason


def _networks(
    connection: Connection, use: Use, models: Sequence[ColumnElement[bool]]
) -> dict[int, Network]:
    """Return what `use` needs to know about the networks of some models, by setting set.

    Each model may have a config of its own, but few differ in the keys that matter. SQLite joins
    those keys into one JSON text, so that each distinct text is parsed only once.
    """
    entry = setting_entry.c
    value = func.coalesce(entry.value, long_text.c.text, type_=Text)
    members = func.group_concat(func.json_quote(entry.key, type_=Text) + ":" + value)
    keys = (*KIND_KEYS, *SIZE_KEYS) if use == "merge" else KIND_KEYS
    in_config = entry.key.in_(keys) | value.startswith("{")
    in_gguf = (entry.key == "general.architecture") | ~(
        entry.key.startswith("general.") | entry.key.startswith("tokenizer.")
    )

    @cache
    def parsed(text: str, is_gguf: bool) -> Network:
        return network_in(json.loads(f"{{{text}}}"), is_gguf)

    networks = {}
    for is_gguf, is_wanted in ((False, in_config), (True, in_gguf)):
        sets = select(_NETWORK_SET).select_from(model).where(*models, model.c.is_gguf == is_gguf)
        query = select(entry.set_id, members).select_from(setting_entry.outerjoin(long_text))
        query = query.where(entry.set_id.in_(sets), is_wanted).group_by(entry.set_id)
        for set_id, text in plain_rows(connection, query):
            networks[set_id] = parsed(text, is_gguf)
    return networks


def _related_vocabularies(
    connection: Connection, own: ComparableBase
) -> dict[_Kind, ComparableBase]:
    """Return the stored vocabularies that `may_agree` does not rule out."""
    users = select(model.c.is_gguf, model.c.algorithm).distinct()
    related = {}
    for row in plain_rows(connection, VOCABULARIES.where(VOCABULARY_IS_USED)):
        stored = Vocabulary(*row)
        for is_gguf, algorithm in connection.execute(
            users.where(model.c.vocabulary == stored.fingerprint)
        ):
            if may_agree(own, base := ComparableBase.of(stored, is_gguf, algorithm)):
                related[stored.fingerprint, is_gguf, algorithm] = base
    return related


def _entries(connection: Connection, list_ids: Iterable[int]) -> dict[int, list[Listed]]:
    entry, flags = token_entry.c, (token_list.c[flag] for flag in FLAGS)
    query = select(entry.list_id, entry.id, entry.token, entry.added, *flags).join(token_list)
    entries: dict[int, list[Listed]] = {}
    for list_id, token_id, token, added, *values in plain_rows(
        connection, query.where(among(entry.list_id, list_ids))
    ):
        listed = Listed(token_id, token, tuple(values) if added else None)
        entries.setdefault(list_id, []).append(listed)
    return entries
