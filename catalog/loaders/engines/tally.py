"""Counts the tokens of some passages, and how much of the text they fail to spell."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from catalog.loaders.engines.backends.loaded import Loaded
from catalog.loaders.engines.messages import Passage, Tally


def tally(tokenizer: Loaded, passages: Sequence[Passage]) -> Tally:
    """Count what each passage adds to the text before it, so that a cut in a word adds no token."""
    # transformers fails on a batch of no texts.
    if not passages:
        return Tally()
    terms = [(passage.before + passage.text, 1) for passage in passages]
    terms += [(passage.before, -1) for passage in passages if passage.before]
    encoded = tokenizer.encode([text for text, _ in terms], False)
    total = Tally()
    for (text, sign), ids in zip(terms, encoded, strict=True):
        total = total.plus(tally_of(tokenizer, text, ids)[0], sign)
    return total


def tally_of(tokenizer: Loaded, text: str, ids: Sequence[int]) -> tuple[Tally, str]:
    """Return the tally of one text, and the characters that its ids fail to spell."""
    known = ids
    if tokenizer.unknown_ids and not tokenizer.unknown_ids.isdisjoint(ids):
        known = [id_ for id_ in ids if id_ not in tokenizer.unknown_ids]
    unknown = len(ids) - len(known)
    # A text may spell out the unknown token, and then nothing is lost.
    for token in filter(None, map(tokenizer.token, tokenizer.unknown_ids)):
        if unknown:
            unknown, text = max(unknown - text.count(token), 0), text.replace(token, "")
    spelt = tokenizer.piece.joined(known).decode(errors="ignore")
    if text in spelt:
        return Tally(len(ids), unknown), ""
    lost = _characters(text) - _characters(spelt)
    lost_bytes = sum(len(c.encode()) * times for c, times in lost.items())
    return Tally(len(ids), unknown, lost_bytes), "".join(lost)


def _characters(text: str) -> Counter[str]:
    """Count a text's characters, ignoring differences of case and of normal form."""
    return Counter(unicodedata.normalize("NFKC", text.casefold()))
