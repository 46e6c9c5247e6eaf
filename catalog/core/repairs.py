"""The ways in which a file can be badly saved and still be read."""

from enum import StrEnum


class Repair(StrEnum):
    """What a parser had to put right or pass over in order to read a file.

    The `files` view stores the text, and baselines hold digests of it, so do not reword it.
    """

    # The encoding and the line ends.
    BYTE_ORDER_MARK = "byte order mark"
    UTF_16 = "UTF-16"
    UTF_32 = "UTF-32"
    CRLF = "CRLF line ends"
    CR = "CR line ends"
    TRAILING_NUL = "trailing NUL or Ctrl-Z"
    # What a copy from a web page or a chat puts round the content.
    MARKDOWN_FENCE = "Markdown fence"
    TABLE_PIPES = "table pipes"
    TEXT_ABOVE = "text above"
    TEXT_BELOW = "text below"
    # JSON syntax.
    COMMENTS = "comments"
    TRAILING_COMMAS = "trailing commas"
    NON_BREAKING_SPACES = "non-breaking spaces"
    PYTHON_CONSTANTS = "Python's True, False or None"
    NON_FINITE_NUMBERS = "NaN or Infinity"
    DUPLICATE_KEY = "duplicate key"
    # JSON values of the wrong type.
    NUMBERS_AS_STRINGS = "numbers as strings"
    DECIMAL_POINTS = "whole numbers with a decimal point"
    FLAGS_NOT_BOOLEAN = "flags as numbers or strings"
    INCOMPLETE_FLAGS = "added tokens without whole flags"
    NULL_ADDED_TOKENS = "null for the added tokens"
    NO_ADDED_TOKENS = "no list of added tokens"
    BAD_SCORES = "pieces without one score"
    MERGES_AS_OBJECT = "an object for the merges"
    # Lists of tokens or merges.
    BLANK_LINES = "blank lines"
    BLANK_LAST_LINE = "the blank last line is kept, because loading gives it an id"
    STRAY_SPACES = "stray spaces"
    INVALID_UTF_8 = "bytes that are not UTF-8 written as \\xNN"


Repairs = list[Repair]
"""The repairs made so far. Parsers append to the list, and repeats are dropped at the end."""
