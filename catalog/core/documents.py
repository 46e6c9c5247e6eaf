"""The documents that parsers return: what one file says, before any loader interprets it."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Any, Literal, TypeVar

import msgspec

from catalog.core.file_kinds import FileKind
from catalog.core.repairs import Repair
from catalog.core.vocabulary import Merges, Vocabulary

Algorithm = Literal["BPE", "Unigram", "WordPiece", "WordLevel"]


class WrittenToken(msgspec.Struct, frozen=True, gc=False):
    """A token as a file writes it. A field that the file leaves out is None."""

    content: str
    id: int | None = None
    special: bool | None = None
    lstrip: bool | None = None
    rstrip: bool | None = None
    normalized: bool | None = None
    single_word: bool | None = None


class Document(msgspec.Struct, frozen=True, kw_only=True):
    values: Mapping[str, Any] = {}
    """Every top-level key as plain JSON data, except the lists of tokens and merges."""
    repairs: tuple[Repair, ...] = ()
    """What had to be repaired to read the file."""


class RoleDocument(Document, frozen=True, kw_only=True):
    roles: Mapping[str, WrittenToken | None] = {}
    """The `*_token` keys by role (`pad`, `image`), in file order. A written null is None."""
    named_extras: Mapping[str, WrittenToken] = {}
    """The tokens that `extra_special_tokens` and `model_specific_special_tokens` give a role."""
    additional: tuple[WrittenToken, ...] | None = None
    """The `additional_special_tokens`, or None if that key is absent or null."""
    extra_list: tuple[WrittenToken, ...] | None = None
    """The `extra_special_tokens`, if they are written as a list."""


class TokenizerConfig(RoleDocument, frozen=True, kw_only=True):
    added_tokens: tuple[WrittenToken, ...] | None = None
    """The entries of `added_tokens_decoder` in file order, or None if that key is absent."""
    templates: Mapping[str, str] = {}
    """The chat templates by name. A single unnamed template is called `default`."""


class SpecialTokensMap(RoleDocument, frozen=True, kw_only=True):
    pass


class AddedTokens(Document, frozen=True, kw_only=True):
    tokens: tuple[WrittenToken, ...]


class TokenizerJson(Document, frozen=True, kw_only=True):
    """A tokenizer.json. `values` has each key, and `model` without its vocabulary and merges."""

    algorithm: Algorithm
    vocabulary: Vocabulary
    merges: Merges | None
    added_tokens: tuple[WrittenToken, ...]
    has_null_flags: bool = False
    """Whether an added token has a null flag, which loaders treat unlike a missing one."""
    scores: str | None = None
    """A digest of a Unigram vocabulary's scores, by value and not by how they are written."""
    roles: Mapping[str, str] = {}
    """The `role_to_token` of a file of version 2.0."""


class VocabJson(Document, frozen=True, kw_only=True):
    vocabulary: Vocabulary | None
    """The vocabulary, or None if the file has one for each language."""
    by_language: Mapping[str, Vocabulary] = {}


class VocabTxt(Document, frozen=True, kw_only=True):
    lines: Vocabulary
    """The lines without their line ends, numbered from 0. Classes differ in what else they trim."""


class TokenList(Document, frozen=True, kw_only=True):
    vocabulary: Vocabulary
    length: int
    """The number of entries, repeats included. CTranslate2's model has a row for each."""


class MergesTxt(Document, frozen=True, kw_only=True):
    merges: Merges
    unframed: tuple[bool, bool] = (False, False)
    """Whether the header is missing, and whether the last line end is.

    Version 4 of transformers drops the first merge without the one, and the last merge without the
    other.
    """


class Flaw(StrEnum):
    """A reason why the sentencepiece library refuses a model. The text follows "The model has"."""

    EMPTY_PIECE = "an empty piece"
    REPEATED_PIECE = "the same piece twice"
    SEVERAL_UNKNOWN_PIECES = "more than one unknown piece"
    NO_UNKNOWN_PIECE = "no unknown piece"
    WRONG_BYTE_PIECES = "byte pieces that do not fit its byte_fallback"
    DAMAGED_NORMALIZATION = "damaged normalization rules"


class SentencePiece(Document, frozen=True, kw_only=True):
    algorithm: Algorithm
    pieces: Vocabulary
    control_ids: tuple[int, ...]
    user_defined_ids: tuple[int, ...]
    role_ids: Mapping[str, int]
    """The trainer's unk, bos, eos and pad ids, without those that are turned off."""
    flaw: Flaw | None = None
    spec: Mapping[str, Any] = {}
    """Everything that decides the encoding, except the pieces' text. Long parts are digests."""


class Tiktoken(Document, frozen=True, kw_only=True):
    vocabulary: Vocabulary
    """The tokens, spelt in the byte-level alphabet."""


class Tekken(Document, frozen=True, kw_only=True):
    vocabulary: Vocabulary
    """The final ids, special slots included, spelt in the byte-level alphabet."""
    special_tokens: tuple[WrittenToken, ...]


class ModelConfig(Document, frozen=True, kw_only=True):
    pass


class GenerationConfig(Document, frozen=True, kw_only=True):
    pass


class AdapterConfig(Document, frozen=True, kw_only=True):
    pass


class ProcessorConfig(Document, frozen=True, kw_only=True):
    """A processor's config. `values` leaves out lists of numbers, such as Whisper's mel filters."""


class ChatTemplates(Document, frozen=True, kw_only=True):
    templates: Mapping[str, str]


class Weights(Document, frozen=True, kw_only=True):
    """A weight file's header."""

    shapes: Mapping[str, tuple[int, ...]] = {}
    """The shape, rows first, of each tensor that may be the embedding or the output layer."""
    end: int = 0
    """The size that the file must have to hold all the tensors that the header lists."""


class WeightIndex(Document, frozen=True, kw_only=True):
    shards: tuple[str, ...]
    """The files that hold the tensors which may be the token embedding or the output layer."""


ProblemKind = Literal["lfs-pointer", "unreadable"]


class FileProblem(Exception):
    """A file cannot be read. The message gives the cause and the place, but not the file's name."""

    def __init__(
        self, message: str, kind: ProblemKind = "unreadable", *, line: int | None = None
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.line = line


class File(msgspec.Struct, frozen=True):
    """One file of a model. It has a document or a problem, never both."""

    name: str
    usual_name: str
    """The name that loaders look for. A loose file gets the first usual name of its kind."""
    kind: FileKind
    size: int
    sha256: str | None = None
    document: Document | None = None
    problem: str | None = None
    problem_kind: ProblemKind | None = None
    problem_line: int | None = None
    """The line, counted from 1, that the problem names."""


D = TypeVar("D", bound=Document)


class ModelFiles(msgspec.Struct, frozen=True):
    """All the files of one model."""

    files: tuple[File, ...]
    loose: bool = False
    """The files were not found as a model's folder, so others may exist elsewhere."""
    not_downloaded: frozenset[str] = frozenset()
    hub_id: str | None = None
    in_ollama: bool = False
    """The files are the layers of a safetensors model in Ollama's store."""

    def each(self, kind: type[D]) -> Iterator[tuple[File, D]]:
        """Yield each readable file whose document has this type, with that document."""
        for file in self.files:
            if isinstance(file.document, kind):
                yield file, file.document

    def first(self, kind: type[D]) -> tuple[File, D] | None:
        return next(self.each(kind), None)
