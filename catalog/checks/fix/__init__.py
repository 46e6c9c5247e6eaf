"""Applies the edits that findings carry: in memory first, and then to the files or as a patch."""

from catalog.checks.fix.fixer import Mender

__all__ = ["Mender"]
