"""Refuses a file that is past a limit, in the same words for every format."""

from catalog.core import limits
from catalog.core.documents import FileProblem


def check_bytes(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise FileProblem(
            f"{what} has {size:,} bytes, over the limit of {limit // limits.MEGABYTE:,} MB"
        )


def check_count(things: str, count: int, limit: int) -> None:
    if count > limit:
        raise FileProblem(f"more than the limit of {limit:,} {things}")


def check_tokens(count: int, things: str = "tokens") -> None:
    check_count(things, count, limits.TOKEN_COUNT)


def too_deep() -> FileProblem:
    return FileProblem(f"nested deeper than the limit of {limits.JSON_DEPTH} levels")
