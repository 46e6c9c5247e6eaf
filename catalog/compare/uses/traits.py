"""The facts about a model, besides its tokens, that the verdicts need."""

from typing import Any, NamedTuple, Self

from catalog.compare.uses.network import Network, network_of
from catalog.compare.wording import short_names
from catalog.core.columns import columns_of, specs_text
from catalog.core.model import NamedModel


class Traits(NamedTuple):
    """Each field after the first four is a column of the model table.

    A whole catalog can therefore be judged without loading its models.
    """

    name: str
    """What a reason calls the model."""
    spelling: str
    specs: str | None
    network: Network
    algorithm: str | None
    merges: str | None
    lowercases: bool | None
    is_gguf: bool
    model_type: str | None
    embedding_rows: int | None
    config_vocab_size: int | None
    unpadded_vocab_size: int | None
    vocab_size: int | None
    adds_bos: bool | None
    adds_eos: bool | None
    bos_id: int | None
    eos_id: int | None
    why_incomplete: str | None
    stale: bool

    @classmethod
    def of(cls, named: NamedModel, name: str) -> Self:
        tokenizer = named.model.tokenizer
        columns = columns_of(tokenizer) | {"stale": named.stale}
        stored: list[Any] = [columns[name] for name in TRAIT_COLUMNS]
        network = network_of(named.model)
        return cls(name, tokenizer.spelling, specs_text(tokenizer), network, *stored)

    @classmethod
    def of_pair(cls, a: NamedModel, b: NamedModel) -> tuple[Self, Self]:
        first, second = short_names(a.name, b.name)
        return cls.of(a, first), cls.of(b, second)

    @property
    def rows(self) -> int | None:
        """The number of embedding rows, spare ones included, or None if no file gives it."""
        # llama.cpp needs a GGUF file to have one row for each of its tokens.
        return self.embedding_rows or (self.vocab_size if self.is_gguf else None)


TRAIT_COLUMNS = Traits._fields[4:]


def differ(a: object, b: object) -> bool:
    """Return whether both values are known and are not the same."""
    return a is not None and b is not None and a != b
