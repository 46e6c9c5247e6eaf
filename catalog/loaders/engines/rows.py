"""What a worker does with the rows of a dataset. A batch goes to the tokenizer's own threads."""

from array import array
from collections.abc import Callable, Sequence

from catalog.core.text import Span
from catalog.loaders.engines.backends.loaded import Loaded
from catalog.loaders.engines.messages import (
    Describe,
    EncodeAgain,
    Encoded,
    EncodeRows,
    Habits,
    RowTask,
    RowText,
    SpellIds,
)
from catalog.loaders.engines.offsets import offsets_of, pieces_of, runs_in
from catalog.loaders.engines.round_trip import encoded_again, has_room, spelt
from catalog.loaders.engines.tally import tally_of

_Explain = Callable[[BaseException], str]


def answer_about_rows(tokenizer: Loaded, task: RowTask, explain: _Explain) -> object:
    match task:
        case EncodeRows():
            return _each_or_its_problem(tokenizer, task.texts, task.with_ids, explain)
        case SpellIds(ids):
            tokens = (tokenizer.token(id_) if has_room(id_) else "" for id_ in ids)
            return tuple(tokens), spelt(tokenizer, ids)
        case EncodeAgain(rows, special_ids):
            return encoded_again(tokenizer, rows, special_ids)
        case Describe():
            return _habits(tokenizer)


def _each_or_its_problem(
    tokenizer: Loaded, texts: Sequence[RowText], with_ids: bool, explain: _Explain
) -> list[Encoded]:
    """Encode a batch. If that fails, try each text alone, so that one does not fail the rest."""
    try:
        return _encoded(tokenizer, texts, with_ids)
    except BaseException as error:  # A panic in Rust is no Exception.
        if len(texts) == 1:
            return [Encoded(problem=explain(error))]
    return [_each_or_its_problem(tokenizer, [text], with_ids, explain)[0] for text in texts]


def _encoded(tokenizer: Loaded, texts: Sequence[RowText], with_ids: bool) -> list[Encoded]:
    found = [Encoded()] * len(texts)
    alike: dict[tuple[bool, bool], list[int]] = {}
    for at, each in enumerate(texts):
        alike.setdefault((each.special, bool(each.spans)), []).append(at)
    for (special, has_spans), places in alike.items():
        batch = [texts[at].text for at in places]
        if has_spans and tokenizer.with_offsets:
            encodings = tokenizer.with_offsets(batch, False)
            every_ids: Sequence[Sequence[int]] = [each.ids for each in encodings]
        else:
            encodings, every_ids = (), tokenizer.encode(batch, special)
        for index, (at, ids) in enumerate(zip(places, every_ids, strict=True)):
            runs: Sequence[Span] | None = ()
            if encodings:
                runs = runs_in(texts[at].spans, len(ids), encodings[index].token_to_chars)
            elif has_spans:
                offsets = offsets_of(pieces_of(tokenizer, ids), texts[at].text)
                runs = offsets and runs_in(texts[at].spans, len(ids), offsets.__getitem__)
            # An array crosses the pipe as one block of bytes.
            kept = array("q", ids) if with_ids else ()
            found[at] = Encoded(kept, runs, *tally_of(tokenizer, texts[at].text, ids))
    return found


def _habits(tokenizer: Loaded) -> Habits:
    try:
        [bare], [wrapped] = (tokenizer.encode(["a\na"], special) for special in (False, True))
    except Exception:  # A tokenizer of a small alphabet may have no token for these.
        bare = wrapped = []
    first_id = wrapped[0] if wrapped[:1] != bare[:1] else None
    keeps_line_breaks = "\n" in spelt(tokenizer, bare)
    return Habits(
        tokenizer.unknown_ids,
        tokenizer.sanitized,
        first_id,
        keeps_line_breaks,
        tokenizer.ignores_template,
    )
