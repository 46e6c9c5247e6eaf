import pytest

from catalog.checks.analysis.spare_vocabularies import Moved, moved_tokens
from catalog.core.vocabulary import Vocabulary

CONTROL = ["<unk>", "<s>", "</s>"]


@pytest.mark.parametrize("offset", [1, 4, 103])
def test_pieces_that_are_only_shifted_are_compared_without_unpacking(offset):
    words = [f"word{offset}-{number}" for number in range(10)]
    inserted = [f"<extra{number}>" for number in range(offset)]
    base = Vocabulary.from_list([*inserted, *reversed(CONTROL), *words, "<mask>"])
    pieces = Vocabulary.from_list([*CONTROL, *words])

    assert moved_tokens(base, pieces, True) is None
    assert "tokens" not in vars(base) | vars(pieces)

    assert moved_tokens(base, pieces, False)
    swapped = Vocabulary.from_list([*CONTROL, *words[:8], words[9], words[8]])
    assert moved_tokens(base, swapped, True) == Moved(words[9], offset + 12, 11, 2)
