"""What the verdicts need to know of a model, besides its tokens."""

from typing import Any, NamedTuple, Self

from catalog.compare.uses.network import Network, network_of
from catalog.core.columns import columns_of, specs_text
from catalog.core.model import NamedModel


class Traits(NamedTuple):
    """After the first three, each is a column of the model table."""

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
    stale: bool

    @classmethod
    def of(cls, named: NamedModel) -> Self:
        tokenizer = named.model.tokenizer
        columns = columns_of(tokenizer) | {"stale": named.stale}
        stored: list[Any] = [columns[name] for name in TRAIT_COLUMNS]
        return cls(tokenizer.spelling, specs_text(tokenizer), network_of(named.model), *stored)


TRAIT_COLUMNS = Traits._fields[3:]


def differ(a: object, b: object) -> bool:
    """Whether both are known, and are not the same."""
    return a is not None and b is not None and a != b
