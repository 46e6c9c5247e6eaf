"""What a search of the sources finds, before any file is opened."""

from typing import Literal

import msgspec

# The name of a file starts with this if the file is outside the tokenizer's folder.
ELSEWHERE = "../"
# A model's name holds this many digits of a commit.
SHORT_COMMIT = 8


class SourceFile(msgspec.Struct, frozen=True, gc=False):
    name: str
    """The name relative to the model, as the user knows it.

    Examples are `Tokenizer_Config.JSON` and `../text_encoder/config.json`.
    """
    usual_name: str | None
    """The name it stands for (`tokenizer_config.json`), or None if only its content can tell.

    Files known by their ending keep their own name in lower case (`spiece.model`). A GGUF file
    always ends in `.gguf` here.
    """
    location: str
    """Where `catalog.sources.open_file` finds it."""
    size: int
    modified: int | None = None
    """The modification time in nanoseconds, if the storage has one."""
    version: str | None = None
    """The version that the listing gave, such as an ETag. No other version may be fetched."""


class Candidate(msgspec.Struct, frozen=True, gc=False):
    """Files whose names suggest that they make one model. Reading them may show otherwise.

    Strings that come from the file system may hold surrogate escapes.
    """

    identity: str
    """The model's address, or on disk its real path, which is the same through any link."""
    path: str
    name: str
    layout: Literal["folder", "loose", "gguf"]
    files: tuple[SourceFile, ...]
    change_key: bytes
    """A digest that changes whenever a file does, and is computed without reading any."""
    revision: str | None = None
    hub_id: str | None = None
    not_downloaded: frozenset[str] = frozenset()
    """The usual names of files that the model has, or may have, but that are not here.

    Only a snapshot in the Hugging Face cache has any. Every other source lists all of its files.
    """
    in_ollama: bool = False
    """Whether its files are the layers of an Ollama safetensors model, whose manifest is `path`."""
    named: bool = False
    """Whether the user named this very file, and so must be told if it is not a model."""
    via_link: str | None = None
    """The symbolic link or the branch that gave the model its name. It may be repointed later."""


class Refusal(msgspec.Struct, frozen=True):
    """A source, or a folder within one, that could not be searched."""

    path: str
    cause: str


class Scope(msgspec.Struct, frozen=True):
    """Marks the start of a source. The source's models follow it, up to the next Scope."""

    source: str
    """The real path or the address. Identities at or below it belong to this source."""
    via_link: str | None = None
    """The absolute path as the user gave it, if that goes through a link."""
    is_bucket: bool = False
    """Whether the source is listed all at once, so that an unlisted model is gone or excluded."""
