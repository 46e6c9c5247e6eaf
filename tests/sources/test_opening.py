"""Opening files that are not what their name says, or do not hold still."""

import os
import socket

import pytest

from catalog.sources import FileChanged, open_file
from tests.sources.helpers import only, touch


def test_a_file_can_be_read_and_sought(tmp_path):
    with open_file(only(touch(tmp_path, "vocab.txt", content="abcdef")).files[0]) as stream:
        stream.seek(4)
        assert stream.read() == b"ef"
    assert stream.closed


def make_socket(path):
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(path)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (os.mkfifo, "a named pipe (FIFO), not a regular file"),
        (os.mkdir, "a directory, not a regular file"),
        (make_socket, "a socket, not a regular file"),
        (lambda path: os.symlink(os.devnull, path), "a device, not a regular file"),
        (lambda path: os.symlink("lost", path), "dangling symbolic link: lost does not exist"),
        (lambda path: os.symlink(path, path), "Too many levels of symbolic links"),
    ],
)
def test_what_is_no_file_is_named_and_never_read(tmp_path, monkeypatch, make, cause):
    monkeypatch.chdir(tmp_path)  # A socket's path must be short.
    make("tokenizer.json")
    with pytest.raises(OSError) as raised, open_file(only(tmp_path).files[0]):
        pass
    assert raised.value.strerror == cause


def rewrite_keeping_size_and_time(path):
    before = path.stat()
    path.write_text("[]")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace(path):
    (touch(path.parent, "new") / "new").replace(path)


@pytest.mark.parametrize("change", [rewrite_keeping_size_and_time, replace, os.unlink])
def test_a_change_during_the_read_is_raised(tmp_path, change):
    (file,) = only(touch(tmp_path, "vocab.json")).files
    with pytest.raises(FileChanged), open_file(file):
        change(tmp_path / "vocab.json")


def test_a_change_takes_the_blame_for_a_failure_to_parse(tmp_path):
    (file,) = only(touch(tmp_path, "vocab.json")).files
    with pytest.raises(ValueError), open_file(file):
        raise ValueError
    with pytest.raises(FileChanged), open_file(file):
        (tmp_path / "vocab.json").write_text("{")
        raise ValueError
