"""Words the failures of reading a file that the user named."""

from collections.abc import Iterator
from contextlib import contextmanager

from catalog.core.documents import FileProblem
from catalog.core.text import printable, storable
from catalog.errors import CatalogError, SourceError

STANDARD_INPUT = "standard input"


@contextmanager
def explaining(name: str) -> Iterator[None]:
    """Turn a failure into a SourceError that names the file and the cause."""
    try:
        yield
    except CatalogError:
        raise
    except (OSError, ValueError, FileProblem) as error:
        cause = str(error)
        if isinstance(error, UnicodeDecodeError):
            cause = "it is not text in UTF-8, UTF-16 or UTF-32. If it is text, save it as UTF-8"
        elif isinstance(error, OSError) and error.strerror:
            cause = error.strerror[0].lower() + error.strerror[1:]
        raise SourceError(printable(f"{storable(name):.300}: {cause}.")) from error
