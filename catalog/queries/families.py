"""Groups models by base vocabulary, and finds the vocabularies that extend others."""

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from itertools import pairwise

from sqlalchemy import Connection, bindparam, func, or_, select
from xxhash import xxh3_128, xxh3_128_digest

from catalog.core.vocabulary import Vocabulary
from catalog.db.load import VOCABULARIES
from catalog.db.tables import model, vocabulary
from catalog.queries.common import incomplete_models
from catalog.queries.targets.names import Patterns, full_name, some_models
from catalog.records import Family
from catalog.results import Listing


@dataclass
class _Node:
    fingerprint: str
    tokens: int
    parent: "_Node | None"
    root: str
    models_in_tree: int = 0


def families(
    connection: Connection,
    name: str | None,
    pattern: Patterns,
    limit: int | None,
    names_each: int | None,
) -> Listing[Family]:
    """List the trees of the models that `pattern` picks, or only the tree that holds `name`."""
    models = some_models(connection, pattern)
    if name is not None:
        name = full_name(connection, name)
        models = or_(models, model.c.name == name)
    per_vocabulary = select(model.c.vocabulary, func.count()).group_by(model.c.vocabulary)
    sizes = dict(connection.execute(per_vocabulary.where(models)).all())
    nodes = _linked_nodes(connection, sizes)
    asked = [models]
    if name is not None:
        asked.append(model.c.name == name)
        own = connection.scalar(select(model.c.vocabulary).where(*asked))
        roots = [node.root for node in nodes if node.fingerprint == own]
        nodes = [node for node in nodes if node.root in roots]
    children: defaultdict[str | None, list[_Node]] = defaultdict(list)
    for node in reversed(nodes):
        node.models_in_tree += sizes[node.fingerprint]
        if node.parent:
            node.parent.models_in_tree += node.models_in_tree
        children[node.parent.fingerprint if node.parent else None].append(node)

    def below(parent: str | None, depth: int) -> list[tuple[_Node, int]]:
        """Return a node's children in reverse order, ready to be popped from a stack."""
        ranked = sorted(
            children[parent], key=lambda n: (n.models_in_tree, -n.tokens, n.fingerprint)
        )
        return [(node, depth) for node in ranked]

    found: list[Family] = []
    waiting = below(None, 0)
    while waiting and len(found) != limit:
        node, depth = waiting.pop()
        members = select(model.c.name).where(model.c.vocabulary == node.fingerprint, models)
        names = tuple(connection.scalars(members.order_by(model.c.name).limit(names_each)))
        extends, size = node.parent.fingerprint if node.parent else None, sizes[node.fingerprint]
        found.append(Family(node.fingerprint, node.tokens, extends, depth, size, names))
        waiting += below(node.fingerprint, depth + 1)
    unknown = incomplete_models(connection, model.c.vocabulary.is_(None), *asked)
    return Listing(found, len(nodes), unknown, of=Family)


def _linked_nodes(connection: Connection, wanted: Container[str]) -> list[_Node]:
    """Return a node for each vocabulary, linked to the largest other that it starts with.

    The smallest comes first. Only one vocabulary is in memory at a time.
    """
    nodes: list[_Node] = []
    smaller = _Prefixes()
    sizes = select(vocabulary.c.fingerprint, vocabulary.c.size).order_by(vocabulary.c.size)
    this = VOCABULARIES.where(vocabulary.c.fingerprint == bindparam("this"))
    for fingerprint, size in connection.execute(sizes).all():
        if fingerprint not in wanted:
            continue
        current = Vocabulary(*connection.execute(this, {"this": fingerprint}).one())
        parent = smaller.longest_in(current)
        nodes.append(_Node(fingerprint, size, parent, parent.root if parent else fingerprint))
        if size:
            smaller.add(current, nodes[-1])
    return nodes


class _Prefixes:
    """Indexes vocabularies by digest, so that one pass over a larger one finds its prefixes."""

    def __init__(self) -> None:
        self._lengths: list[int] = []
        self._sizes: dict[bytes, int] = {}
        """Each vocabulary's number of tokens, by the digest of its text."""
        self._nodes: dict[tuple[bytes, bytes | None], _Node] = {}

    def add(self, added: Vocabulary, node: _Node) -> None:
        at = bisect_left(self._lengths, length := len(added.text))
        self._lengths[at : bisect_right(self._lengths, length)] = [length]
        text = xxh3_128_digest(added.text)
        self._sizes[text] = node.tokens
        self._nodes[text, _digest_of_ids(added, node.tokens)] = node

    def longest_in(self, larger: Vocabulary) -> _Node | None:
        lengths = self._lengths[: bisect_right(self._lengths, len(larger.text))]
        so_far, view, texts = xxh3_128(), memoryview(larger.text), []
        for start, end in pairwise([0, *lengths]):
            so_far.update(view[start:end])
            texts.append(so_far.digest())
        for text in filter(self._sizes.__contains__, reversed(texts)):
            if node := self._nodes.get((text, _digest_of_ids(larger, self._sizes[text]))):
                return node
        return None


def _digest_of_ids(tokens: Vocabulary, count: int) -> bytes | None:
    """Return a digest of the first `count` ids, or None if they are 0, 1, 2 and so on."""
    if tokens.packed_ids is None:
        return None
    ids = array("q", tokens.ids[:count])
    return None if ids == array("q", range(count)) else xxh3_128_digest(ids.tobytes())
