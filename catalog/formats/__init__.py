"""From the bytes of one file to what it says, or to the reason it cannot be read."""

from catalog.formats.read import read_file, unreadable_file
from catalog.formats.recognise import NotATokenizerFile

__all__ = ["NotATokenizerFile", "read_file", "unreadable_file"]
