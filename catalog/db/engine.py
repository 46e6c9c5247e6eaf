"""Connections and transactions, and what SQLite's failures mean to a user."""

import os
import shutil
import sqlite3
import tempfile
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import cast

from sqlalchemy import Connection, Engine, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from catalog.db import revision
from catalog.db.location import is_there, sqlite_uri
from catalog.db.revision import Format
from catalog.db.user_sql.authorizer import authorize_for_sqlalchemy
from catalog.db.user_sql.parameters import adapt_types
from catalog.errors import NoCatalogError, StorageError

# SQLite cannot be interrupted while it waits for a lock, so it waits briefly and is asked again.
_LOCK_WAIT_SECONDS = 0.25
_CALLERS_WAIT_SECONDS = 30
STEPS_BETWEEN_INTERRUPTS = 100_000

# Readers use this mode too, so that the last connection to close checkpoints the log.
_READ_WRITE = "mode=rw"
_READ_ONLY = "mode=ro"
# Where SQLite could not make its lock file, it has to be told to do without.
_WITHOUT_LOCKS = "mode=ro&immutable=1"
_LOCK_FILE_BYTES = 64 * 1024

# With a write-ahead log, readers and the writer never wait for each other.
_USE_LOG = "pragma journal_mode = wal"
_BEGIN_READING = ("begin", "select 1 from sqlite_master limit 1")
# SQLite writes each page with system calls of its own, so larger pages store tokens sooner.
_USE_LARGE_PAGES = "pragma page_size = 16384"
_WRITER_SETTINGS = (
    "pragma foreign_keys = on",
    "pragma synchronous = normal",
    # What was removed must not be left in free pages, for whoever gets a copy of the file.
    "pragma secure_delete = on",
    "pragma cache_size = -32000",
    # That is 64 MB of pages, or 16 MB in a catalog that release 0.2 or earlier created.
    "pragma wal_autocheckpoint = 4000",
)

_ADVICE = {
    sqlite3.SQLITE_FULL: "the disk is full, or else the temporary folder (TMPDIR) is. What was"
    " finished is kept: free some space and run the command again",
    sqlite3.SQLITE_IOERR: "the disk failed or is full. What was finished is kept",
    sqlite3.SQLITE_NOTADB: "this is not a SQLite file, so it is not a catalog. It was left"
    " untouched: choose another path with --db",
    sqlite3.SQLITE_CORRUPT: "the file is damaged. Restore a copy, or ingest into a new catalog",
    sqlite3.SQLITE_READONLY: "it is read-only, so it cannot be changed or upgraded. Copy it to"
    " a place where you can write",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened, or else no temporary file can be made. Check"
    " the path and its permissions, and TMPDIR",
}


def driver_of(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


def error_code(error: BaseException) -> int | None:
    """Return SQLite's primary result code, whether or not SQLAlchemy has wrapped the error."""
    code = getattr(getattr(error, "orig", error), "sqlite_errorcode", None)
    return None if code is None else int(code) & 0xFF


class Database:
    """One catalog file. Each use gets a connection of its own, so threads can share this."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._engines: dict[str, Engine] = {}
        self._copy: Database | None = None
        self._copying = threading.Lock()

    def exists(self) -> bool:
        """Whether there is a catalog. A file that is something else is an error."""
        try:
            with self.read():
                return True
        except NoCatalogError:
            return False

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Open a snapshot, which an ingest in another process neither blocks nor changes."""
        if not is_there(self.path):
            raise self._missing()
        with self._connect(to_write=False) as connection:
            found = self._format(connection)
            if found is Format.EMPTY:
                raise self._missing()
            if found is Format.CURRENT:
                connection.exec_driver_sql("pragma query_only = on")
                run_when_unlocked(connection, *_BEGIN_READING)
                yield connection
                return
        with self._upgraded().read() as connection:
            yield connection

    def _upgraded(self) -> "Database":
        """Upgrade this catalog and return it, or return a temporary copy if it is read-only."""
        if self._open_mode(to_write=True) == _READ_WRITE:
            self._migrate()
            return self
        with self._copying:
            if self._copy is None:
                folder = tempfile.mkdtemp(prefix="tokcat-")
                weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
                path = Path(folder, "catalog.db")
                with self._connect() as connection, closing(sqlite3.connect(path)) as copy:
                    driver_of(connection).backup(copy)
                self._copy = Database(path)
            return self._copy

    def reading_engine(self) -> Engine:
        """Return a read-only engine for the user. Each connection opens the catalog anew."""

        def connect() -> sqlite3.Connection:
            with self.read():
                current = self._copy or self
                mode = current._open_mode(to_write=False)
                connection = current._open(mode, _CALLERS_WAIT_SECONDS)
            connection.execute("pragma query_only = on")
            connection.set_authorizer(authorize_for_sqlalchemy)
            return connection

        engine = create_engine("sqlite://", creator=connect, poolclass=NullPool)
        adapt_types(engine)
        return engine

    @contextmanager
    def write(self, *, create: bool) -> Iterator[Connection]:
        """Open a connection for `transaction`, and upgrade the catalog first if need be."""
        if not create and not self.exists():
            raise self._missing()
        self._create_file()
        with self._connect() as connection:
            if self._format(connection) is not Format.CURRENT:
                self._migrate()
            run_when_unlocked(connection, _USE_LOG, *_WRITER_SETTINGS)
            yield connection
            # Closing also checkpoints, but not if another process closes at the same moment, and it
            # would not report a full disk.
            checkpoint(connection)

    @contextmanager
    def migration(self) -> Iterator[Connection]:
        """Open a transaction without foreign keys, so that a rebuilt table keeps its children."""
        self._create_file()
        with self._connect() as connection:
            if self._format(connection) is Format.EMPTY:
                run_when_unlocked(connection, _USE_LARGE_PAGES)
            # Without legacy_alter_table, SQLite refuses to rebuild a table that a view uses.
            run_when_unlocked(connection, _USE_LOG, "pragma legacy_alter_table = on")
            with transaction(connection):
                yield connection

    def _create_file(self) -> None:
        # Closing a file that SQLite has open in this process would drop its locks.
        if is_there(self.path):
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch()
        except OSError as error:
            raise StorageError(f"{self.path}: cannot be created: {error.strerror}") from error

    def _open(self, mode: str, wait: float = _LOCK_WAIT_SECONDS) -> sqlite3.Connection:
        # Transactions are begun by hand: the driver's own would leave schema changes outside.
        connection = sqlite3.connect(
            f"{sqlite_uri(self.path)}?{mode}",
            uri=True,
            timeout=wait,
            isolation_level=None,
            check_same_thread=False,
        )
        # Python only notices Ctrl-C while it runs Python code.
        connection.set_progress_handler(lambda: 0, STEPS_BETWEEN_INTERRUPTS)
        return connection

    def _open_mode(self, to_write: bool) -> str:
        real = self.path.resolve()
        has_log = _size_of(f"{real}-wal") > 0
        if not (os.access(real, os.W_OK) and os.access(real.parent, os.W_OK)):
            return _READ_ONLY if has_log else _WITHOUT_LOCKS
        if to_write or has_log or shutil.disk_usage(real).free >= _LOCK_FILE_BYTES:
            return _READ_WRITE
        return _WITHOUT_LOCKS

    @contextmanager
    def _failing_if_changed(self) -> Iterator[None]:
        """Raise if the file is written to meanwhile, which can corrupt a read without locks."""
        before = self.path.stat()
        try:
            yield
        finally:
            # An open file is unaffected if it is removed, or replaced by a rename.
            after = self.path.stat() if self.path.exists() else before
            if os.path.samestat(before, after) and after.st_mtime_ns != before.st_mtime_ns:
                raise StorageError(
                    f"{self.path}: it was written to while it was read from a read-only place, so"
                    " the answer may be wrong. Ask again"
                )

    @contextmanager
    def _connect(self, *, to_write: bool = True) -> Iterator[Connection]:
        if not self.path.is_file():
            raise StorageError(f"{self.path}: this is not a file. Give --db a file's path")
        mode = self._open_mode(to_write)
        if mode not in self._engines:
            creator = partial(self._open, mode)
            self._engines[mode] = create_engine("sqlite://", creator=creator, poolclass=NullPool)
        guard = self._failing_if_changed() if mode == _WITHOUT_LOCKS else nullcontext()
        try:
            with guard, self._engines[mode].connect() as connection:
                yield connection
        except (DBAPIError, sqlite3.Error) as error:
            code = error_code(error)
            if code == sqlite3.SQLITE_INTERRUPT:
                raise KeyboardInterrupt from None
            cause = _ADVICE.get(code or 0, str(getattr(error, "orig", error)))
            raise StorageError(f"{self.path}: {cause}") from error

    def _format(self, connection: Connection) -> Format:
        run_when_unlocked(connection, *_BEGIN_READING)
        found = self._require_usable(revision.format_of(connection))
        connection.rollback()
        return found

    def _require_usable(self, found: Format) -> Format:
        if found is Format.FOREIGN:
            raise StorageError(
                f"{self.path}: this SQLite file is not a tokenizer catalog. It was left untouched:"
                " choose another path with --db"
            )
        if found is Format.NEWER:
            raise StorageError(
                f"{self.path}: this catalog was written by a newer release. It was left untouched:"
                " upgrade tokenizer-catalog to open it"
            )
        return found

    def _migrate(self) -> None:
        from catalog.db.migrate import upgrade

        with self.migration() as connection:
            # Another process may have done it while this one waited.
            if self._require_usable(revision.format_of(connection)) is not Format.CURRENT:
                upgrade(connection)

    def _missing(self) -> NoCatalogError:
        return NoCatalogError(
            f"There is no catalog at {self.path}. Make one with `tokcat ingest FOLDER`,"
            " or name another with --db."
        )


@contextmanager
def transaction(connection: Connection) -> Iterator[None]:
    """Wait for the write lock, then store all or nothing."""
    run_when_unlocked(connection, "begin immediate")
    try:
        yield
        run_when_unlocked(connection, "commit")
    finally:
        connection.rollback()


def checkpoint(connection: Connection) -> None:
    """Move the write-ahead log into the catalog, as far as that is possible without waiting."""
    run_when_unlocked(connection, "pragma wal_checkpoint(passive)")


def enforce_foreign_keys(connection: Connection, is_on: bool) -> None:
    """Switch foreign keys between transactions. While they are off, deletes do not cascade."""
    connection.exec_driver_sql(f"pragma foreign_keys = {is_on:d}")


def _size_of(path: str) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return 0


def run_when_unlocked(connection: Connection, *statements: str) -> None:
    for statement in statements:
        while True:
            try:
                connection.exec_driver_sql(statement).close()
                break
            except DBAPIError as error:
                if error_code(error) != sqlite3.SQLITE_BUSY:
                    raise
                time.sleep(0.01)
