"""How to make llama.cpp stop at one more token."""

from collections.abc import Iterator, Sequence

from catalog.checks.advice.fixes import Fix, advice, fix_by
from catalog.core.edits import SetValue
from catalog.core.wording import shown
from catalog.loaders.facts import ModelFacts
from catalog.loaders.llama_cpp import KEY_BY_ROLE, LoadedGguf


def stop_at(
    model: ModelFacts, loading: LoadedGguf, tokens: Sequence[str], before: str = "", after: str = ""
) -> Iterator[tuple[str | None, Fix]]:
    """Yield for each token the key that can hold it, if one is left, and the fix."""
    free = _free_keys(loading)
    for token in tokens:
        if token not in loading.exempt_from_stops and (key := next(free, None)):
            edit = SetValue(loading.file, (key,), loading.ids[token])
            yield key, fix_by(model, [edit], None, before=before, after=after)
        else:
            words = f"run llama.cpp with --special, and give it {shown(token)} as a stop string"
            yield None, advice(before + words + after)


def _free_keys(loading: LoadedGguf) -> Iterator[str]:
    """Yield the keys that can be set without losing a stop. A template may write the eos."""
    still_stop = {loading.role_ids.get("eos"), *(loading.ids[text] for text in loading.stop_texts)}
    for role in ("eot", "eom"):
        if role not in loading.written_ids or loading.written_ids[role] in still_stop:
            yield KEY_BY_ROLE[role]
