import pytest

from catalog.formats.json.places import line_of

TEXT = """{
  "note": "a ] and a \\" and // no comment",
  "pad": 1,
  "list": [
    [1, "]"],
    {"\\u00e9": [[{}]],
     "id": 2}
  ],
  "pad": NaN
}"""


@pytest.mark.parametrize(
    ("path", "line"),
    [
        (("note",), 2),
        (("pad",), 9),
        (("list", 0), 5),
        (("list", 1, "é"), 6),
        (("list", 1, "id"), 7),
        (("list", 2, "id"), 4),
        (("note", "id"), 2),
        (("id",), None),
        ((), None),
    ],
)
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_the_line_of_a_key(path, line, encoding, line_end):
    assert line_of(TEXT.replace("\n", line_end).encode(encoding), path) == line


def test_lines_are_those_of_the_file_as_it_was_saved():
    data = b'Title\n```json\n{"a": [1, // ] "\n 2,],\n"b": True,}\n```'
    assert [line_of(data, path) for path in [("a",), ("a", 1), ("b",)]] == [3, 4, 5]


def test_a_file_that_is_cut_off_has_the_lines_before_the_cut():
    for size in range(len(TEXT)):
        assert line_of(TEXT[:size].encode(), ("list", 1, "id")) in (None, 4, 6, 7)
