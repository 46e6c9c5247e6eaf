"""What a search of the sources finds, before any file is opened."""

from typing import Literal

import msgspec

# How the name of a file starts if it is in another folder than the tokenizer.
ELSEWHERE = "../"
# How many digits of a commit a name holds.
SHORT_COMMIT = 8


class SourceFile(msgspec.Struct, frozen=True, gc=False):
    name: str
    """As the user knows it, relative to the model: `Tokenizer_Config.JSON`,
    `../text_encoder/config.json`."""
    usual_name: str | None
    """The name it stands for (`tokenizer_config.json`); None if only its content can tell.

    Files known by their ending keep their own name in lower case (`spiece.model`). A GGUF file
    always ends in `.gguf` here.
    """
    location: str
    """Where `catalog.sources.open_file` finds it."""
    size: int
    modified: int | None = None
    """Its time in nanoseconds, where that survives a move, as on a disk."""
    version: str | None = None
    """What its storage listed it as, such as an ETag. No other version may be fetched."""


class Candidate(msgspec.Struct, frozen=True, gc=False):
    """Files that make one model, if their content bears it out.

    Strings that come from the file system may hold surrogate escapes.
    """

    identity: str
    """Where it came from. On disk, a path that is the same however the walk got there."""
    path: str
    name: str
    layout: Literal["folder", "loose", "gguf"]
    files: tuple[SourceFile, ...]
    change_key: bytes
    """Changes whenever a file does, and is known without reading one."""
    revision: str | None = None
    hub_id: str | None = None
    not_downloaded: frozenset[str] = frozenset()
    """The usual names that the model may have, although they are not here."""
    in_ollama: bool = False
    """Its files are the layers of a safetensors model, and its path is their manifest."""
    named: bool = False
    """The user named this very file, so is owed a reason if it is no model."""
    via_link: str | None = None
    """The link or branch that gave it its name, and that may come to lead elsewhere."""


class Refusal(msgspec.Struct, frozen=True):
    """A source, or a folder within one, that could not be searched."""

    path: str
    cause: str


class Scope(msgspec.Struct, frozen=True):
    """A source is about to be searched. What it holds follows, up to the next scope."""

    source: str
    """The real path or the address. Identities at or below it belong to this source."""
    via_link: str | None = None
    """The absolute path as it was given, if that goes through a link."""
    is_bucket: bool = False
    """All that it holds is listed at once, so that what does not follow is gone or excluded."""
