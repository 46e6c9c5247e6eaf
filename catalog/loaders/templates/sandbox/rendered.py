"""What comes of rendering a template once."""

from typing import Literal

import msgspec

FailureKind = Literal["raised", "ran away", "unsupported"]
"""`raised` means that transformers raises an error too. `ran away` means that the template passed
a limit of the sandbox. `unsupported` means that the sandbox cannot tell what transformers gives."""


class Failure(msgspec.Struct, frozen=True, gc=False):
    kind: FailureKind
    cause: str
    """The template's own message if it calls `raise_exception`, or else a short clause."""
    line: int | None = None


class Rendered(msgspec.Struct, frozen=True, gc=False):
    text: str | None = None
    """None if there is a failure."""
    failure: Failure | None = None
    generated: tuple[tuple[int, int], ...] = ()
    """The start and end in `text` of what each `{% generation %}` block wrote."""


TOO_DEEP = "it is nested too deeply"
