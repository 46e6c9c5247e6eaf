"""The tokens at which llama.cpp ends generation: its `special_eog_ids`."""

from collections.abc import Iterator

from catalog.core.tokenizer import StopToken
from catalog.loaders.llama_cpp.kinds import OLDEST_BUILD
from catalog.loaders.llama_cpp.loading import LoadedGguf
from catalog.loaders.llama_cpp.special import BY_DEFAULT, BY_TEXT, RECENT_TEXTS, STOP_ROLES

_BY_RECENT_TEXT = f"llama.cpp after {OLDEST_BUILD}, by the token's text"


def stops_of(loading: LoadedGguf) -> list[StopToken]:
    """Return the known stops in order of id, and then what leaves others unknown."""
    exempt = {loading.ids[text] for text in loading.exempt_from_stops}
    sources = {loading.ids[text]: _by_text(text) for text in loading.stop_texts}
    for role in STOP_ROLES:
        if (number := loading.role_ids.get(role)) is None:
            continue
        if role in loading.written_ids:
            sources[number] = loading.file
        elif role in loading.candidates:
            sources.setdefault(number, _by_text(loading.candidates[role][0]))
        else:
            sources.setdefault(number, BY_DEFAULT)
    rows = [
        StopToken("llama.cpp", i, next(iter(loading.vocabulary.tokens_at(i)), None), sources[i])
        for i in sorted(sources.keys() - exempt)
    ]
    if doubts := list(_doubts(loading)):
        rows.append(StopToken("llama.cpp", None, None, "; ".join(doubts)))
    return rows


def _by_text(text: str) -> str:
    return _BY_RECENT_TEXT if text in RECENT_TEXTS else BY_TEXT


def _doubts(loading: LoadedGguf) -> Iterator[str]:
    if loading.kind.engine is None and "eos" not in loading.written_ids:
        yield "the GGUF file sets no eos, and the default for its kind of vocabulary is not known"
    for role in STOP_ROLES:
        fitting = loading.candidates.get(role, ())
        if len(fitting) > 1 and not loading.stop_texts.issuperset(fitting):
            yield f"llama.cpp may pick any one of {', '.join(fitting)}"
