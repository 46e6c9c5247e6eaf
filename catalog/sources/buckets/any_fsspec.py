"""Any back end of fsspec, through the calls that all of them have."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any

import fsspec
from fsspec.asyn import AsyncFileSystem

from catalog.core.candidate import SourceFile
from catalog.errors import SourceError
from catalog.sources.buckets import failures
from catalog.sources.buckets.entry import Entry
from catalog.sources.buckets.logins import logged_in
from catalog.sources.remote import bucket_of

Info = dict[str, Any]

# Back ends have no common name for these.
_DIGESTS = ("etag", "ETag", "md5Hash", "sha")
_TIMES = (
    *("mtime", "modify", "modified", "modificationTime", "last_modified"),
    *("LastModified", "Last-Modified", "updated", "created"),
)
# The attributes in which s3fs, gcsfs and adlfs keep the service that they were pointed at.
_SERVICE = ("endpoint_url", "base", "account_name", "account_host")
_WITHOUT_LOGIN = ("file://", "local://", "memory://", "hf://")

failure = failures.by_kind


def service(address: str) -> list[str]:
    system, _ = _open(address)
    return [value for name in _SERVICE if isinstance(value := getattr(system, name, None), str)]


def file_system(address: str) -> Any:
    return _open(address)[0]


def logs_in(address: str) -> bool:
    # Threads share an asynchronous back end. Of any other, fsspec makes one for each thread.
    return not (address.startswith(_WITHOUT_LOGIN) or _class_of(address).async_impl)


def entries(folder: str, deep: bool) -> Iterator[Entry]:
    system, path = _open(folder)
    system.invalidate_cache()
    prefix = f"{path}/".replace("\\", "/").rstrip("/").lstrip("/")
    for info in _listed(system, path, deep):
        name = info["name"].lstrip("/")
        # To list a file gives the file itself.
        if info["type"] == "file" and (not prefix or name.startswith(f"{prefix}/")):
            details = system.info(info["name"]) if info.get("size") is None else info
            yield Entry(name[len(prefix) :].removeprefix("/"), details["size"], _version(details))


def fetch(file: SourceFile, start: int, end: int) -> bytes:
    system, path = _open(file.location)
    data: bytes = system.cat_file(path, start=start, end=end)
    if len(data) > end - start:
        raise SourceError("the storage sends whole files when it is asked for a part")
    system.invalidate_cache()
    now = system.info(path)
    if (now["size"], _version(now)) != (file.size, file.version):
        raise SourceError(failures.CHANGED)
    return data


def _listed(system: Any, root: str, deep: bool) -> Iterator[Info]:
    # An object store's own `find` lists all at once. fsspec's generic one hides folders that it
    # cannot list.
    if deep and getattr(type(system), "_find", AsyncFileSystem._find) is not AsyncFileSystem._find:
        yield from system.find(root, detail=True).values()
        return
    pending = [root]
    while pending:
        folder = pending.pop()
        try:
            infos = system.ls(folder, detail=True)
        except (FileNotFoundError, NotADirectoryError):
            if folder == root:
                return
            raise
        yield from infos
        pending += (
            info["name"]
            for info in infos
            if deep and info["type"] == "directory" and not info.get("islink")
            if len(info["name"].strip("/")) > len(folder.strip("/"))
        )


def _version(info: Info) -> str | None:
    if digest := next(filter(None, map(info.get, _DIGESTS)), None):
        return str(digest).strip('"')
    times = filter(None, map(info.get, _TIMES))
    return " ".join(str(t.timestamp() if isinstance(t, datetime) else t) for t in times) or None


def _open(address: str) -> tuple[Any, str]:
    """Return an address's file system and path. `url_to_fs` would split a name at `::`.

    fsspec caches the file systems, and gives each thread one that it can safely use.
    """
    back_end = _class_of(address)
    connect = partial(back_end, **back_end._get_kwargs_from_urls(address))
    system = logged_in(bucket_of(address), connect) if logs_in(address) else connect()
    return system, back_end._strip_protocol(address)


def _class_of(address: str) -> Any:
    protocol = address.partition("://")[0]
    try:
        return fsspec.get_filesystem_class(protocol)
    except ImportError as error:
        advice = error.args[0] or f"Install {getattr(error.__cause__, 'name', 'it')}"
        raise SourceError(f"the back end for {protocol}:// is not installed. {advice}") from None
    except ValueError:
        message = f"fsspec knows no {protocol}://: check the spelling, or install its back end"
        raise SourceError(message) from None
