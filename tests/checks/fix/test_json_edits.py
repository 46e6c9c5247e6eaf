"""An edit changes its value and no other byte."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.checks.fix import CannotFix
from catalog.checks.fix.json_edits import edited
from catalog.core.edits import RemoveValue, RenameKey, SetValue

seeded = settings(derandomize=True, deadline=None, max_examples=80, database=None)
texts = st.text('ab"\\/[]{},:# \n\0é😀', max_size=4)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | texts
values = st.recursive(
    scalars, lambda v: st.lists(v, max_size=3) | st.dictionaries(texts, v, max_size=3), max_leaves=8
)
spaces = st.sampled_from(["", "", " ", "\n", "\r\n  ", "\n\t"])
ODD_SPELLINGS = ["1E+30", "1.50", "-0.0", "1" + "0" * 40, '"\\u00E9\\/"', "Infinity"]


@st.composite
def documents(draw):
    """A text in no one style, and where each key and value was put in it."""
    parts, keys, spans = [], {}, {}

    def put(text):
        start = sum(map(len, parts))
        parts.append(text)
        return start, start + len(text)

    def write(value, path):
        start, _ = put("")
        if isinstance(value, dict | list):
            is_object = isinstance(value, dict)
            put("[{"[is_object])
            for position, key in enumerate(value if is_object else range(len(value))):
                put("," * bool(position) + draw(spaces))
                if is_object:
                    keys[*path, key] = put(json.dumps(key, ensure_ascii=draw(st.booleans())))
                    put(draw(spaces) + ":" + draw(spaces))
                write(value[key], (*path, key))
                put(draw(spaces))
            put("]}"[is_object])
        else:
            put(draw(st.sampled_from([json.dumps(value, ensure_ascii=False), *ODD_SPELLINGS])))
        spans[path] = start, put("")[0]

    put(draw(spaces))
    write(draw(st.dictionaries(texts, values, min_size=1, max_size=4)), ())
    put(draw(spaces))
    return "".join(parts), keys, spans


def at(value, path):
    for key in path:
        value = value[key]
    return value


def same(text, value):
    return json.dumps(json.loads(text), sort_keys=True) == json.dumps(value, sort_keys=True)


def is_cut_from(longer, shorter):
    """Whether taking one stretch out of a text gives the other."""
    gap = len(longer) - len(shorter)
    return any(longer[:n] + longer[n + gap :] == shorter for n in range(len(shorter) + 1))


@seeded
@given(documents(), values, st.data())
def test_setting_a_value_changes_nothing_outside_it(document, value, data):
    text, _, spans = document
    path = data.draw(st.sampled_from([path for path in spans if path]))
    result, (start, end) = edited(text, [SetValue("f", path, value)]), spans[path]
    expected = json.loads(text)
    at(expected, path[:-1])[path[-1]] = value
    assert same(result, expected)
    assert result.startswith(text[:start]) and result.endswith(text[end:])


@seeded
@given(documents(), st.data())
def test_setting_the_value_that_is_there_changes_nothing(document, data):
    text, _, spans = document
    path = data.draw(st.sampled_from(list(spans)))
    assert edited(text, [SetValue("f", path, at(json.loads(text), path))]) == text


@seeded
@given(documents(), values, st.data())
def test_adding_only_inserts(document, value, data):
    text, _, spans = document
    expected = json.loads(text)
    containers = [path for path in spans if isinstance(at(expected, path), dict | list)]
    path = data.draw(st.sampled_from(containers))
    container = at(expected, path)
    key = "new" if isinstance(container, dict) else len(container)
    container.update(new=value) if key == "new" else container.append(value)
    result = edited(text, [SetValue("f", (*path, key), value)])
    assert same(result, expected) and is_cut_from(result, text)


@seeded
@given(documents(), st.data())
def test_removing_only_deletes(document, data):
    text, _, spans = document
    path = data.draw(st.sampled_from([path for path in spans if path]))
    expected = json.loads(text)
    del at(expected, path[:-1])[path[-1]]
    result = edited(text, [RemoveValue("f", path)])
    assert same(result, expected) and is_cut_from(text, result)


@seeded
@given(documents(), st.data())
def test_many_edits_at_once_change_just_their_keys_and_values(document, data):
    text, keys, spans = document
    leaves = [path for path, (start, _) in spans.items() if text[start] not in "[{"]
    changes = [(spans[p], SetValue("f", p, "new"), '"new"') for p in leaves]
    changes += [(keys[p], RenameKey("f", p, f"k{n}"), f'"k{n}"') for n, p in enumerate(keys)]
    chosen = [change for change in changes if data.draw(st.booleans())]
    expected = text
    for (start, end), _, written in sorted(chosen, key=lambda c: c[0], reverse=True):
        expected = expected[:start] + written + expected[end:]
    assert edited(text, [edit for _, edit, _ in chosen]) == expected


@pytest.mark.parametrize(
    "style",
    [{}, {"indent": 2}, {"indent": "\t"}, {"indent": 0}, {"separators": (",", ":")}],
    ids=str,
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("escapes", [True, False])
def test_what_is_new_is_written_like_its_neighbours(style, line_end, escapes):
    def saved(value):
        return json.dumps(value, ensure_ascii=escapes, **style).replace("\n", line_end)

    before = {"a": "é", "none": [], "one": [{"id": 1}], "id": 2}
    after = {"a": "é", "none": ["▁"], "one": [{"id": 1}, {"id": 2}], "id": [2, 3], "b": {"c": [1]}}
    edits = [
        SetValue("f", ("none", 0), "▁"),
        SetValue("f", ("one", 1), {"id": 2}),
        SetValue("f", ("id",), [2, 3]),
        SetValue("f", ("b",), {"c": [1]}),
    ]
    assert edited(saved(before), edits) == saved(after)


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([SetValue("f", ("a",), 9)], '{"a": 1, "b": [1, 2, 3], "a": 9}'),
        ([RemoveValue("f", ("a",))], '{"b": [1, 2, 3]}'),
        ([RenameKey("f", ("a",), "c")], '{"b": [1, 2, 3], "c": 2}'),
        ([RenameKey("f", ("b",), "a")], '{"a": [1, 2, 3]}'),
        ([RenameKey("f", ("a",), "b"), RenameKey("f", ("b",), "a")], '{"a": [1, 2, 3], "b": 2}'),
        ([RemoveValue("f", ("b", 0)), RemoveValue("f", ("b", 2))], '{"a": 1, "b": [2], "a": 2}'),
        ([RemoveValue("f", ("c",))], '{"a": 1, "b": [1, 2, 3], "a": 2}'),
    ],
)
def test_duplicate_keys_and_positions(edits, expected):
    assert edited('{"a": 1, "b": [1, 2, 3], "a": 2}', edits) == expected


@pytest.mark.parametrize("path", [("b", 2), ("b", "x"), ("c", "d"), ("a", "x"), (0,)])
def test_an_edit_with_no_place_is_refused(path):
    with pytest.raises(CannotFix, match="where the edit looks"):
        edited('{"a": 1, "b": [1]}', [SetValue("f", path, 1)])
