"""Prepares `check --fix`, which takes paths and refuses the names of stored models."""

import shlex
from collections.abc import Collection, Sequence

from catalog.checks.fix import CannotFix
from catalog.checks.fix.fixer import Fixer
from catalog.checks.fix.ownership import refuse_elsewhere
from catalog.core.text import printable
from catalog.errors import UsageError
from catalog.queries.catalog_file import CatalogFile


def fixer_of(
    catalog: CatalogFile,
    names: Collection[str],
    paths: Sequence[str],
    *,
    unsafe: bool,
    dry: bool,
    hook: bool,
) -> Fixer:
    if names:
        name = min(names)
        path = catalog.stored.path_of(name)
        try:
            refuse_elsewhere(path)
        except CannotFix as cause:
            message = f"'{name}' cannot be fixed: {cause}. It is at {shlex.quote(path)}"
            raise UsageError(printable(message)) from None
        message = f"'{name}' is a model's name, and a fix works on files. Give its path: "
        raise UsageError(printable(message + shlex.quote(path)))
    if not paths:
        raise UsageError("A fix works on files. Give the path of a model, or of a folder of them.")
    return Fixer(paths, unsafe=unsafe, dry=dry, hook=hook)
