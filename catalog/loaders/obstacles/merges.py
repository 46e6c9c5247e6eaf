"""Finds the merges that use or make a token which the vocabulary lacks."""

from collections.abc import Iterator
from itertools import chain

from catalog.core.documents import MergesTxt, VocabJson
from catalog.core.json_values import as_text
from catalog.core.spelling import spell_bytes
from catalog.core.vocabulary import TOKEN_END, Merges, Vocabulary, are_pairs
from catalog.core.vocabulary_cache import once_per_vocabulary
from catalog.core.wording import agree, shown, shown_tokens
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import V4, V5, Loaders, Obstacle, Versions

# Small enough that the tokens of a block stay in the processor's cache.
_BLOCK_BYTES = 32_000
_SPELT_SPACE = spell_bytes(b" ")


def unfit_merges(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    yield from _in_tokenizer_json(model, loaders)
    yield from _in_own_files(model, loaders)


def _in_tokenizer_json(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    if model.folder.tokenizer_json is None:
        return
    file, saved = model.folder.tokenizer_json
    if saved.algorithm != "BPE" or saved.merges is None or saved.values.get("version") == "2.0":
        return
    prefix = as_text(saved.values["model"].get("continuing_subword_prefix")) or ""
    # A class of version 5 builds its own model, which has no prefix.
    builds = V5 & loaders.using_tokenizer_json & loaders.with_class(lambda c: c.algorithm == "BPE")
    by_prefix = {"": builds - loaders.using_saved_model}
    by_prefix[prefix] = by_prefix.get(prefix, frozenset()) | loaders.using_saved_model
    for cut, versions in by_prefix.items():
        yield from _obstacles(versions, file, "model.merges", saved.vocabulary, saved.merges, cut)


def _in_own_files(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    words, rules = model.folder.find(VocabJson, "vocab.json"), model.folder.find(MergesTxt)
    if words and rules and words.document.vocabulary is not None:
        # A class written in Python looks a token up only when it meets it.
        builds = loaders.with_class(lambda c: c.backend == "rust" and c.reads == "vocab.json")
        versions, merges = builds & loaders.using_own_files, rules.document.merges
        if versions & V4 and _has_stray_header(merges):
            reason, advice = (
                "A #version line is among the merges",
                f"delete that line of {rules.name}",
            )
            yield Obstacle(V4, rules.name, None, reason, advice)
        vocabulary = words.document.vocabulary
        found = list(_obstacles(versions, rules.name, None, vocabulary, merges, ""))
        if found and any(rules.document.unframed):
            first, last = rules.document.unframed
            rest = Merges.from_rules(merges.rules()[first : merges.count - last])
            if not any(_faults(vocabulary, rest, 0)):
                found = [found[0]._replace(versions=versions & V5)]
        yield from found


def _obstacles(
    versions: Versions, file: str, key: str | None, words: Vocabulary, merges: Merges, prefix: str
) -> Iterator[Obstacle]:
    if not versions:
        return
    unpaired, missing, count = _faults(words, merges, len(prefix.encode()))
    if unpaired is not None:
        reason = (
            f"The merges contain {shown(unpaired)}, which is not two tokens with a space between"
        )
        yield Obstacle(versions, file, key, reason, f"correct or remove that merge in {file}")
    elif missing:
        them = agree(count, "it", "them")
        reason = (
            f"The merges use or produce tokens ({shown_tokens(missing, count)}) that the "
            "vocabulary lacks"
        )
        advice = (
            f"put {them} back in the vocabulary, or remove each merge in {file} that uses or "
            f"produces {them}"
        )
        yield Obstacle(versions, file, key, reason, advice)


@once_per_vocabulary
def _has_stray_header(merges: Merges) -> bool:
    """Return whether a #version line is among the merges, which version 4 takes for a pair."""
    return TOKEN_END + b"#version" in TOKEN_END + merges.text()


@once_per_vocabulary
def _faults(words: Vocabulary, merges: Merges, cut: int) -> tuple[str | None, list[str], int]:
    """Return a merge that is no pair, or else the first few missing tokens and their number."""
    if not cut and _are_sound(words, merges.text()):
        return None, [], 0
    has = words.id_by_token.__contains__
    needed: list[str] = []
    for merge in merges.rules():
        left, space, right = merge.partition(" ")
        # The library cuts as many bytes as the prefix has, whatever they are.
        result = left + (right.encode()[cut:].decode(errors="replace") if cut else right)
        if not (space and has(left) and has(right) and has(result)):
            if merge.startswith("#version"):
                continue
            if not space or " " in right:
                return merge, [], 0
            needed += (left, right, result)
    # A rule spells a space inside a token in another way than the vocabulary does.
    spaced = {t.replace(" ", _SPELT_SPACE) for t in words.tokens if " " in t} if needed else set()
    missing = [token for token in dict.fromkeys(needed) if not has(token) and token not in spaced]
    return None, missing[:3], len(missing)


def _are_sound(words: Vocabulary, rules: bytes) -> bool:
    """Return whether no token is missing. It works on the packed text, so is far quicker."""
    made = rules.replace(b" ", b"")
    # A trainer numbers tokens as its merges make them, so they mostly lie in a row.
    if TOKEN_END + made in words.text:
        made = b""
    needed = set(_tokens_in(rules.replace(b" ", TOKEN_END) + made))
    needed.difference_update(_tokens_in(words.text))
    return not needed and are_pairs(rules)


def _tokens_in(text: bytes) -> Iterator[bytes]:
    return chain.from_iterable(block.split(TOKEN_END) for block in _blocks(text))


def _blocks(text: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(text):
        end = text.find(TOKEN_END, min(start + _BLOCK_BYTES, len(text) - 1))
        yield text[start:end]
        start = end + 1
