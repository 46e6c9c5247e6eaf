"""The files that have been listed, by folder.

They are kept in a temporary database, so that memory does not grow with the bucket, and so that
a folder can be judged by what comes later in the listing, in whatever order that is.
"""

import sqlite3
import weakref
from collections.abc import Iterator

from catalog.errors import SourceError
from catalog.sources.buckets.entry import Entry
from catalog.sources.buckets.failures import AccessDenied
from catalog.sources.buckets.storage import entries

_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE file (
        folder, name, size, version, modified, PRIMARY KEY (folder, name)
    ) WITHOUT ROWID;
    CREATE TABLE seen (identity PRIMARY KEY) WITHOUT ROWID;
"""
_BELOW = "FROM file WHERE folder >= :folder AND folder < :after"


class Listing:
    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(_TABLES)
        self._trees: set[str] = set()
        self._single_folders: set[str] = set()
        # It outlives the search, because pruning asks it what is still there.
        weakref.finalize(self, self._database.close)

    def list_tree(self, folder: str) -> None:
        if not self._is_in_a_tree(folder):
            self._add(folder, deep=True)
            self._trees.add(folder)

    def files_in(self, folder: str) -> dict[str, Entry]:
        """Return a folder's files by name, and list the folder first if that was not yet done."""
        if not (folder in self._single_folders or self._is_in_a_tree(folder)):
            self._add(folder, deep=False)
            self._single_folders.add(folder)
        query = "SELECT name, size, version, modified FROM file WHERE folder = ? AND name != x''"
        rows = self._database.execute(query, [_key(folder)])
        return {(name := _text(key)): Entry(name, *rest) for key, *rest in rows}

    def files_if_allowed(self, folder: str) -> dict[str, Entry]:
        """Like `files_in`, but empty if access is denied, as it may be around a user's prefix."""
        try:
            return self.files_in(folder) if "://" in f"{folder}/" else {}
        except AccessDenied:
            return {}

    def folders(self, root: str) -> Iterator[str]:
        """Return the folders that hold files, by name, and each before its subfolders."""
        query = f"SELECT DISTINCT folder {_BELOW} ORDER BY folder"
        return (_text(folder) for (folder,) in self._database.execute(query, _bounds(root)))

    def has_folder(self, folder: str) -> bool:
        query = f"SELECT 1 {_BELOW} LIMIT 1"
        return bool(self._database.execute(query, _bounds(folder)).fetchone())

    def has_file(self, folder: str, name: str) -> bool:
        query = "SELECT 1 FROM file WHERE folder = ? AND name = ?"
        return bool(self._database.execute(query, [_key(folder), _key(name)]).fetchone())

    def mark_seen(self, identity: str) -> bool:
        """Record an identity, and return whether this is the first time."""
        query = "INSERT OR IGNORE INTO seen VALUES (?)"
        return self._database.execute(query, [_key(identity)]).rowcount == 1

    def _is_in_a_tree(self, folder: str) -> bool:
        while folder and folder not in self._trees:
            folder = folder.rpartition("/")[0]
        return bool(folder)

    def _add(self, folder: str, deep: bool) -> None:
        rows = (
            (*_key(f"{folder}/{entry.path}").rsplit(b"\0", 1), *entry[1:])
            for entry in entries(folder, deep=deep)
        )
        self._database.executemany("INSERT OR REPLACE INTO file VALUES (?, ?, ?, ?, ?)", rows)


def _key(path: str) -> bytes:
    """Encode a path with NUL for `/`, so that a folder sorts next to its contents.

    A real NUL becomes the byte 255, which UTF-8 never uses.
    """
    return path.encode(errors="surrogatepass").replace(b"\0", b"\xff").replace(b"/", b"\0")


def _text(key: bytes) -> str:
    return key.replace(b"\0", b"/").replace(b"\xff", b"\0").decode(errors="surrogatepass")


def _bounds(folder: str) -> dict[str, bytes]:
    return {"folder": _key(folder), "after": _key(folder) + b"\1"}


def is_absent(address: str) -> bool:
    """Whether a listing proves that an address holds nothing. False if it cannot be listed."""
    folder, _, name = address.rpartition("/")
    try:
        listing = Listing()
        listing.list_tree(address)
        return not listing.has_folder(address) and name not in listing.files_in(folder)
    except SourceError:
        return False
