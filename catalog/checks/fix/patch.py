"""Writes changes to files as a patch that `git apply` takes in the working folder."""

import io
import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from catalog.checks.fix import CannotFix
from catalog.checks.fix.draft import FileChange
from catalog.sources.folders import lineage

_CONTEXT = 3
_GIT_HEADER = b"diff --git"
_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')


class _Gap(NamedTuple):
    """A run of old lines, and the new lines that replace it."""

    old: range
    new: range


def joined(patches: Iterable[bytes]) -> bytes:
    """Join patches. Renames go last, or git would read the next plain header as part of theirs."""
    return b"".join(sorted(patches, key=lambda patch: patch.startswith(_GIT_HEADER)))


def git_filters(paths: Iterable[str]) -> tuple[str, ...]:
    """Return the Git filters of some files, such as "lfs". Git patches what a filter puts out."""
    listed = b"\0".join(map(os.fsencode, paths))
    if not listed:
        return ()
    # A repository's own settings could name a program as its file system monitor.
    command = "git", "-c", "core.fsmonitor=", "check-attr", "--stdin", "-z", "filter"
    try:
        asked = subprocess.run(command, input=listed, capture_output=True)
    except OSError:
        return ()
    # Each answer is a path, the attribute's name and its value.
    values = set(map(os.fsdecode, asked.stdout.split(b"\0")[2::3]))
    return tuple(sorted(values - {"unspecified", "unset", "set", ""}))


def patch_of(change: FileChange) -> bytes:
    if change.path == change.new_path:
        old = b"/dev/null" if change.before is None else _name("a/", change.path)
        head, new = b"", _name("b/", change.path)
    else:
        # Only git's own header can express a rename, and its paths start at the repository's top.
        top = next(
            (f for f in lineage(os.getcwd()) if os.path.exists(os.path.join(f, ".git"))), "."
        )
        old, new = _name("a/", change.path, top), _name("b/", change.new_path, top)
        names = _name("", change.path, top), _name("", change.new_path, top)
        head = b"%s %s %s\nrename from %s\nrename to %s\n" % (_GIT_HEADER, old, new, *names)
    if change.before == change.after:
        return head
    hunks = _hunks(
        io.BytesIO(change.before or b"").readlines(), io.BytesIO(change.after).readlines()
    )
    return b"".join([head, b"--- %s\n+++ %s\n" % (old, new), *hunks])


def _name(side: str, path: str, start: str = ".") -> bytes:
    try:
        name = os.fsencode(side + os.path.relpath(path, start).replace(os.sep, "/"))
    except ValueError:
        raise CannotFix("a patch cannot name a file on another drive. Run this there") from None
    escaped = _NEEDS_ESCAPE.sub(lambda match: b"\\%03o" % ord(match[0]), name)
    return b'"%s"' % escaped if escaped != name or b" " in name else name


def _hunks(old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    groups: list[list[_Gap]] = []
    for gap in _gaps(old, new):
        if not groups or gap.old.start - groups[-1][-1].old.stop > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(gap)
    for group in groups:
        first, last = group[0], group[-1]
        above, below = min(_CONTEXT, first.old.start), min(_CONTEXT, len(old) - last.old.stop)
        yield b"@@ -%s +%s @@\n" % (
            _span(first.old.start - above, last.old.stop + below),
            _span(first.new.start - above, last.new.stop + below),
        )
        done = first.old.start - above
        for gap in group:
            yield from _marked(b" ", old[done : gap.old.start])
            yield from _marked(b"-", old[gap.old.start : gap.old.stop])
            yield from _marked(b"+", new[gap.new.start : gap.new.stop])
            done = gap.old.stop
        yield from _marked(b" ", old[done : done + below])


def _span(start: int, stop: int) -> bytes:
    return b"%d,%d" % (start + (stop > start), stop - start)


def _marked(mark: bytes, lines: Sequence[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


def _gaps(old: list[bytes], new: list[bytes]) -> Iterator[_Gap]:
    """Yield the runs of lines that differ. difflib would take quadratic time on a long file."""
    i = j = 0
    while i < len(old) or j < len(new):
        if i < len(old) and j < len(new) and old[i] == new[j]:
            i, j = i + 1, j + 1
        else:
            next_i, next_j = _next_agreement(old, new, i, j)
            if next_i - i == next_j - j:
                yield from _gaps_line_by_line(old, new, range(i, next_i), j - i)
            else:
                yield _Gap(range(i, next_i), range(j, next_j))
            i, j = next_i, next_j


def _gaps_line_by_line(
    old: list[bytes], new: list[bytes], lines: range, shift: int
) -> Iterator[_Gap]:
    """Split a run of lines that were edited in place, because some may be unchanged."""
    for differs, run in groupby(lines, lambda line: old[line] != new[line + shift]):
        if differs:
            start, *rest = run
            stop = start + 1 + len(rest)
            yield _Gap(range(start, stop), range(start + shift, stop + shift))


def _next_agreement(old: list[bytes], new: list[bytes], i: int, j: int) -> tuple[int, int]:
    """Return the nearest positions at which both files have the same two lines, or both end."""
    seen_old: dict[tuple[bytes, ...], int] = {}
    seen_new: dict[tuple[bytes, ...], int] = {}
    while True:
        here_old, here_new = tuple(old[i : i + 2]), tuple(new[j : j + 2])
        seen_old.setdefault(here_old, i)
        seen_new.setdefault(here_new, j)
        if here_old in seen_new:
            return seen_old[here_old], seen_new[here_old]
        if here_new in seen_old:
            return seen_old[here_new], seen_new[here_new]
        i, j = i + 1, j + 1
