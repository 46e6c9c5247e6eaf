import fsspec

from catalog import Catalog
from tests.builders import WORDS, write_files, write_model

A, B, C = ("a" * 40, "b" * 40, "c" * 40)


def model(folder, pad_id=3, **options):
    return write_model(folder, **{"pad_token": WORDS[pad_id], **options})


def point(link, target):
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(target)


def snapshot(cache, commit, pad_id, ref="main"):
    repository = cache / "models--org--m"
    if ref:
        write_files(repository, {f"refs/{ref}": commit})
    return model(repository / "snapshots" / commit, pad_id)


def upload(folder, address):
    """Makes an address of fsspec hold what a folder holds, and writes only what differs."""
    system, root = fsspec.url_to_fs(address)
    files = (path for path in folder.rglob("*") if path.is_file())
    wanted = {f"{root}/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in files}
    for key in system.find(root):
        if wanted.get(key) == system.cat(key):
            del wanted[key]
        else:
            system.rm(key)
    system.pipe(wanted)
    return address


def pads(catalog):
    return {found.name: found.pad_id for found in catalog.models()}


def changes(catalog, name=None):
    return [event.change for event in catalog.log(name)]


def fresh(tmp_path, *sources):
    (tmp_path / "fresh.db").unlink(missing_ok=True)
    catalog = Catalog(tmp_path / "fresh.db")
    catalog.ingest(*sources, jobs=1)
    return catalog
