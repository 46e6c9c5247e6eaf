"""What we know about a tokenizer class, beyond anything that its files say."""

from collections.abc import Mapping
from typing import Any, Literal

import msgspec

from catalog.core.documents import Algorithm
from catalog.core.spelling import Spelling

# Far above any real run of sentinel tokens; a config cannot make us build more.
LONGEST_SERIES = 100_000

VocabularyFormat = Literal[
    "vocab.json",
    "vocab.txt",
    "stripped vocab.txt",
    "counted vocab.txt",
    "sentencepiece",
    "bytes",
    "code points",
    "tokenizer.json",
    "unread",
]


class Series(msgspec.Struct, frozen=True):
    """Numbered tokens, as many as a key of tokenizer_config.json asks for."""

    form: str
    key: str
    default: int
    start: int = 0
    descending: bool = False

    def tokens(self, settings: Mapping[str, Any]) -> tuple[str, ...]:
        stop = settings.get(self.key)
        if type(stop) is not int or stop > LONGEST_SERIES:
            stop = self.default
        numbers = range(self.start, stop)
        return tuple(map(self.form.format, numbers[::-1] if self.descending else numbers))


class Either(msgspec.Struct, frozen=True):
    """Tokens that are others when a key of tokenizer_config.json has a certain value."""

    key: str
    value: object
    then: tuple[str, ...]
    otherwise: tuple[str, ...]

    def tokens(self, settings: Mapping[str, Any]) -> tuple[str, ...]:
        matches = self.key in settings and settings[self.key] == self.value
        return self.then if matches else self.otherwise


class Slot(msgspec.Struct, frozen=True):
    """The place of whichever token has a role, and its flags if it is given as a plain string."""

    role: str
    flags: Mapping[str, bool] = {}


TokenList = tuple[str | Series | Either, ...]


def spell_out(parts: TokenList, settings: Mapping[str, Any]) -> tuple[str, ...]:
    tokens: list[str] = []
    for part in parts:
        tokens += [part] if isinstance(part, str) else part.tokens(settings)
    return tuple(tokens)


class Layout(msgspec.Struct, frozen=True):
    """A vocabulary is `head`, then a file's entries less the first `skip`, then `tail`."""

    head: tuple[str | Series | Either | Slot, ...] = ()
    skip: int = 0
    tail: TokenList = ()


class TokenizerClass(msgspec.Struct, frozen=True, kw_only=True):
    name: str = ""
    backend: Literal["generic", "rust", "python"] = "rust"
    """Generic loads tokenizer.json whole, Rust rebuilds it, and Python ignores its vocabulary."""
    reads: VocabularyFormat
    """Where the vocabulary comes from when tokenizer.json does not give it."""
    vocabulary_file: str | None = None
    """The file's name, where `reads` does not tell it."""
    layout: Layout = Layout()
    byte_form: str = "{:c}"
    """How a class that reads bytes writes each as a token."""
    algorithm: Algorithm | None = None
    spelling: Spelling | None = None

    roles: Mapping[str, str] = {}
    """The default token of each role."""
    new_roles: frozenset[str] = frozenset()
    """Roles whose default came with transformers 5."""
    optional_roles: frozenset[str] = frozenset()
    """Roles that transformers 5 appends although no model was trained with them."""
    additional: TokenList = ()
    """The additional special tokens, when the files list none."""
    joins_additional: bool = False
    """The class adds its own to those that the files list."""
    role_flags: Mapping[str, Mapping[str, bool]] = {}
    """The flags that a role's token gets when it is given as a plain string."""

    yields_to_byte_level: bool = False
    """Beside a byte-level tokenizer.json, the generic class is loaded instead."""
    pads_from_tokenizer_json: bool = True
    """Whether the padding saved in tokenizer.json can name the pad token."""
    resets_flags: Literal["all", "strings"] | None = None
    """Which role tokens and additional ones lose the flags that the files give them: all, or
    those that reach the class as plain strings."""
    adds_long_entries: bool = False
    """Each entry of more than one character is an added token that strips on both sides."""
    replaces_entries: bool = False
    """An added token at an id of the base vocabulary takes that entry's place."""

    wraps: tuple[str | None, str | None] | None = None
    """The roles whose tokens encoding puts before and after a text; None if we cannot say."""
    lowercases: bool | None = None
    """The default of `do_lower_case`; None for a class without that setting."""
    model_max_length: int | None = None
    padding_side: Literal["left", "right"] = "right"

    @property
    def own_file(self) -> str | None:
        """The name of the file that `reads` stands for. None if it needs none, or none we know."""
        if self.reads.endswith((".json", ".txt")):
            return self.reads.rpartition(" ")[2]
        return self.vocabulary_file

    @property
    def shifts_ids(self) -> bool:
        """Whether the class gives SentencePiece's pieces other ids than the file does."""
        return self.reads == "sentencepiece" and bool(self.layout.head)

    @property
    def v4_roles(self) -> Mapping[str, str]:
        """The defaults as transformers 4 has them."""
        return {role: text for role, text in self.roles.items() if role not in self.new_roles}

    @property
    def source(self) -> str:
        return f"class {self.name}"
