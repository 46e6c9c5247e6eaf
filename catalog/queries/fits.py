"""Which models in the catalog fit this one?"""

from collections.abc import Iterable
from functools import cache

from sqlalchemy import Connection, select

from catalog.compare.ids import IdComparison, IdMap, compare_ids, may_agree
from catalog.compare.uses import TRAIT_COLUMNS, Traits, judge
from catalog.db.counts import count_rows
from catalog.db.load import VOCABULARIES
from catalog.db.tables import model, token_entry, token_list, token_set, token_set_list
from catalog.domain.tokenizer import Tokenizer
from catalog.domain.vocabulary import Vocabulary
from catalog.queries.common import among, count_incomplete, grouped, plain_rows
from catalog.records import Fit, Use, Verdict
from catalog.results import Listing


def fits(
    connection: Connection, name: str, tokenizer: Tokenizer, use: Use, limit: int | None
) -> Listing[Fit]:
    others = model.c.name != name
    if tokenizer.vocabulary is None or tokenizer.vocab_size is None:
        return Listing(unknown=count_rows(connection, model, others))
    own_ids, own_traits = IdMap.of(tokenizer), Traits.of(tokenizer)
    related = {
        candidate.fingerprint: candidate
        for candidate in (Vocabulary(*row) for row in plain_rows(connection, VOCABULARIES))
        if may_agree(tokenizer.vocabulary, candidate)
    }
    hopeful = (among(model.c.vocabulary, related), model.c.vocab_size.is_not(None), others)
    sets = select(model.c.token_set_id).where(*hopeful)
    links = select(token_set_list.c.set_id, token_set_list.c.list_id).join(token_list)
    lists_by_set = grouped(
        connection, links.where(~token_list.c.is_base, token_set_list.c.set_id.in_(sets))
    )
    entries = _entries(connection, {i for lists in lists_by_set.values() for i in lists})

    @cache
    def beyond_base(fingerprint: str, list_id: int) -> dict[int, str]:
        return IdMap.beyond(related[fingerprint], entries[list_id])

    @cache
    def ids_against(fingerprint: str, set_id: int) -> IdComparison:
        extra: dict[int, str] = {}
        for list_id in lists_by_set[set_id]:
            extra |= beyond_base(fingerprint, list_id)
        return compare_ids(own_ids, IdMap(related[fingerprint], extra, complete=True))

    @cache
    def verdict_on(fingerprint: str, set_id: int, *traits: object) -> Verdict:
        return judge(use, ids_against(fingerprint, set_id), own_traits, Traits.from_row(traits))

    query = select(model.c.name, model.c.vocabulary, model.c.token_set_id, token_set.c.spelling)
    query = query.add_columns(*(model.c[column] for column in TRAIT_COLUMNS)).join(token_set)
    fitting, unknown = [], count_incomplete(connection, others)
    for row in plain_rows(connection, query.where(*hopeful)):
        verdict = verdict_on(*row[1:])
        unknown += verdict.verdict == "unknown"
        if verdict.verdict == "yes":
            fitting.append((row[0], verdict.reason))
    fitting.sort()
    found = (Fit(other, use, reason) for other, reason in fitting[:limit])
    return Listing(found, len(fitting), unknown)


def _entries(connection: Connection, list_ids: Iterable[int]) -> dict[int, list[tuple[int, str]]]:
    entry = token_entry.c
    query = select(entry.list_id, entry.id, entry.token).where(among(entry.list_id, list_ids))
    entries: dict[int, list[tuple[int, str]]] = {}
    for list_id, token_id, token in plain_rows(connection, query):
        entries.setdefault(list_id, []).append((token_id, token))
    return entries
