"""What a model's files say when taken together. Whatever they do not prove is None."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from catalog.core.chat import NOT_PROBED, ChatFormat
from catalog.core.documents import Algorithm
from catalog.core.record import Record
from catalog.core.spelling import Spelling
from catalog.core.vocabulary import Merges, Vocabulary

STANDARD_ROLES = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
MAIN_ROLES = ("pad", "eos", "bos", "unk")
FLAGS = ("special", "lstrip", "rstrip", "normalized", "single_word")
MATCHING_FLAGS = FLAGS[1:]
"""Those that decide where in a text an added token is found."""


EncodingSpec = Mapping[str, Any]
"""Each thing by which one loader turns text into ids, as JSON data in a canonical form."""
WRAPPING = "wrapping"
"""The key of a spec for the ids that are put before a text, and those put after it."""
UNSEEN = "unseen"
"""The key of a spec for why its other keys do not tell everything."""
ADDED = "added tokens"
"""The key of a spec for the tokens that the loader may see otherwise than they are listed."""
BUILT_FROM = "built from"
"""The key of a spec that lacks the steps, for the kind of file from which a class makes them."""
APPENDED = "appended"
"""The `id_source` of a token that no file numbers, so that loading gives it the next free id."""
TRANSFORMERS_4, TRANSFORMERS_5, TOKENIZERS = "transformers 4", "transformers 5", "tokenizers"
LLAMA_CPP = "llama.cpp"
LOADERS = (TRANSFORMERS_4, TRANSFORMERS_5, TOKENIZERS, LLAMA_CPP)


class ListedToken(msgspec.Struct, frozen=True, gc=False):
    """An added token, or a token of the base vocabulary that is not plain."""

    id: int
    token: str
    added: bool
    special: bool | None
    lstrip: bool | None
    rstrip: bool | None
    normalized: bool | None
    single_word: bool | None
    source: str
    """The file's name, or the class that makes the token, as in "class T5Tokenizer"."""
    written_id: int | None = None
    """Set only where loading moves the token away from the id that is written."""


Status = Literal["known", "none", "unknown"]


@dataclass(frozen=True, slots=True, repr=False)
class Role(Record):
    """A model's row of the `roles` view. It is public, as `catalog.records.Role`."""

    role: str
    token: str | None
    id: int | None
    status: Status
    source: str | None
    """What named the token, or said that there is none: a file or a class."""
    id_source: str
    """What numbered it (a file, a class or "appended"), or why nothing did."""


@dataclass(frozen=True, slots=True, repr=False)
class DeclaredId(Record):
    """A model's row of the `declared_ids` view. It is public, as `catalog.records.DeclaredId`."""

    file: str
    role: str
    """The key less its `_token_id` or `_token_index`: `eos`, `decoder_start`, `image`."""
    id: int
    key: str
    """Where in the file, as in `text_config.eos_token_id`."""


Runtime = Literal["transformers", "vllm", "llama.cpp"]


@dataclass(frozen=True, slots=True, repr=False)
class StopToken(Record):
    """A model's row of the `stop_tokens` view. It is public, as `catalog.records.StopToken`."""

    runtime: Runtime
    id: int | None
    """None if the runtime's stop ids, or some of them, are unknown."""
    token: str | None
    source: str
    """The file or the rule of the runtime that makes it stop there, or why that is unknown."""


class Template(msgspec.Struct, frozen=True, gc=False):
    name: str
    text: str
    source: str
    format: ChatFormat = NOT_PROBED


class Tokenizer(msgspec.Struct, frozen=True, kw_only=True):
    tokenizer_class: str | None = None
    """As a file declares it, or else as the model type implies."""
    loaded_class: str | None = None
    """The class that AutoTokenizer would use; None for custom code or when nothing tells."""
    model_type: str | None = None
    is_gguf: bool = False
    base_model: str | None = None
    """What an adapter says it was trained on."""

    vocabulary: Vocabulary | None = None
    """The base vocabulary."""
    vocabulary_source: str | None = None
    listed: tuple[ListedToken, ...] = ()
    """Distinct tokens. One that the vocabulary has too has the same id there."""
    vocab_size: int | None = None
    """Distinct tokens, added ones included. None unless all of them are known."""
    why_incomplete: str | None = None
    """Why `vocab_size` is unknown."""

    roles: tuple[Role, ...] = ()
    """Each of MAIN_ROLES once, other roles once if there are any, and `additional` many times."""
    declared_ids: tuple[DeclaredId, ...] = ()
    templates: tuple[Template, ...] = ()
    stop_tokens: tuple[StopToken, ...] = ()
    """Where each runtime that can load the model stops. One that never stops has no row."""

    model_max_length: int | None = None
    padding_side: str | None = None
    embedding_rows: int | None = None
    embedding_rows_source: str | None = None
    config_vocab_size: int | None = None
    unpadded_vocab_size: int | None = None

    algorithm: Algorithm | None = None
    spelling: Spelling = "plain"
    merges: Merges | None = None
    specs: Mapping[str, EncodingSpec] | None = None
    """By loader, all but the tokens and merges that decides which ids a text gets. None for a
    model that was stored before these were kept."""
    lowercases: bool | None = None
    adds_bos: bool | None = None
    """Whether encoding puts the bos token in front, as the record of transformers 5 has it."""
    adds_eos: bool | None = None

    def role(self, name: str) -> Role | None:
        return next((role for role in self.roles if role.role == name), None)

    def adds(self, role: str) -> bool | None:
        return self.adds_bos if role == "bos" else self.adds_eos

    def listed_ids(self) -> Mapping[str, int]:
        return {token.token: token.id for token in self.listed}
