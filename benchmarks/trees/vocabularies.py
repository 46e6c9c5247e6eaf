"""Base vocabularies in a made-up language.

All draw on one lexicon, so that they overlap as real ones do, with a token at a different id in
each. Two with the same style and seed agree as far as the smaller goes.
"""

import random
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product

from benchmarks.trees.styles import Style

Merge = tuple[str, str]

_SPACE = "Ġ"
_VOWELS = "aeiouyé"
_CONSONANTS = "bcdfghklmnprstvwz"
_LEXICON_SIZE = 260_000
_LONGEST_STEM = 9
_SHARE_OF_LEXICON_KEPT = 0.92
_SYLLABLES = [*product(_CONSONANTS, _VOWELS)]
_BYTES = [*map(chr, (*range(33, 127), *range(161, 173), *range(174, 324)))]


@dataclass(frozen=True)
class Vocabulary:
    style: Style
    seed: int
    size: int

    @property
    def name(self) -> str:
        return f"{self.style.name}-{self.seed}-{self.size}"

    def extends(self, other: "Vocabulary") -> bool:
        return (self.style, self.seed) == (other.style, other.seed) and self.size > other.size

    def tokens(self) -> list[str]:
        """Return the tokens in order of id."""
        return _build(self)[0]

    def merges(self) -> list[Merge]:
        tokens, merges = _build(self)
        if not self.style.every_split:
            return merges
        known = set(tokens)
        splits = (
            (token[:cut], token[cut:])
            for token in map("".join, merges)
            for cut in range(1, len(token))
        )
        return [split for split in splits if known.issuperset(split)]


def made_up_word(rng: random.Random) -> str:
    return "".join(map("".join, rng.choices(_SYLLABLES, k=3))).replace("é", "e")


@cache
def _lexicon() -> list[Merge]:
    """Each entry lengthens an earlier one by a letter or a syllable."""
    rng = random.Random("lexicon")
    endings = [*_VOWELS, *_CONSONANTS, *map("".join, _SYLLABLES)]
    stems = [*endings, *[_SPACE] * 200]
    entries: dict[str, Merge] = {}
    while len(entries) < _LEXICON_SIZE:
        stem, ending = rng.choice(stems), rng.choice(endings)
        if len(word := stem + ending) > 1 + (stem != _SPACE) and word not in entries:
            entries[word] = stem, ending
            if len(word) <= _LONGEST_STEM:
                stems.append(word)
    return list(entries.values())


@lru_cache(maxsize=2)
def _build(vocabulary: Vocabulary) -> tuple[list[str], list[Merge]]:
    style, rng = vocabulary.style, random.Random(vocabulary.seed)
    opening = list(style.leading)
    if style.kind == "metaspace":
        opening += [f"<0x{byte:02X}>" for byte in range(256)]
    merges = rng.sample(_SYLLABLES, len(_SYLLABLES))
    words = dict.fromkeys([*_BYTES, *map("".join, merges)])
    size = vocabulary.size - len(opening)
    for merge in _lexicon():
        if len(words) >= size:
            break
        if rng.random() < _SHARE_OF_LEXICON_KEPT and merge[0] in words:
            words[merge[0] + merge[1]] = None
            merges.append(merge)
    if len(words) != size:
        raise ValueError(f"the lexicon cannot make a vocabulary of {vocabulary.size} tokens")
    if style.kind == "byte-level":
        return [*opening, *words], merges
    if style.kind == "wordpiece":
        return [*opening, *((w[1:] or w) if w[0] == _SPACE else f"##{w}" for w in words)], []
    tokens = [word.replace(_SPACE, "▁") for word in words]
    return opening + tokens, [(left.replace(_SPACE, "▁"), right) for left, right in merges]
