"""Takes ids, flags and tokens from JSON values of any type, and names the key of a wrong one."""

import re
from collections.abc import Mapping
from typing import Any

from catalog.core import limits
from catalog.core.documents import FileProblem, WrittenToken
from catalog.core.repairs import Repair, Repairs
from catalog.core.text import visible
from catalog.core.tokenizer import FLAGS
from catalog.core.vocabulary import Vocabulary
from catalog.formats.guards import check_tokens

FLOAT_KEY = "__float__"
_FLAG_SPELLINGS = {"true": True, "1": True, "false": False, "0": False}
_NUMERAL = re.compile(r"\s*([-+]?[0-9]{1,40})(?:\.0+)?\s*")
_LONGEST_SHOWN = 40


def excerpt(text: str) -> str:
    return visible(text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…")


def non_finite(value: dict[str, Any]) -> float | None:
    """Return the number that a value such as `{"__float__": "Infinity"}` stands for."""
    if len(value) == 1 and value.get(FLOAT_KEY) in ("NaN", "Infinity", "-Infinity"):
        return float(value[FLOAT_KEY])
    return None


def describe(value: object) -> str:
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case str():
            return f"the text {excerpt(value)}"
        case list():
            return "a list"
        case dict():
            return "an object" if non_finite(value) is None else str(value[FLOAT_KEY])
        case _:
            return excerpt(str(value))


def member(key: str, name: str | int) -> str:
    """Return the path to a value inside another, for use in a message."""
    if isinstance(name, int):
        return f"{key}[{name}]"
    return f"{key}.{excerpt(name)}" if key else excerpt(name)


def wrong_shape(key: str, expected: str, value: object) -> FileProblem:
    return FileProblem(f"{key}: expected {expected}, found {describe(value)}")


def expect_object(value: object, key: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise wrong_shape(key, "an object", value)
    return value


def expect_list(value: object, key: str) -> list[Any]:
    if not isinstance(value, list):
        raise wrong_shape(key, "a list", value)
    return value


def expect_text(value: object, key: str) -> str:
    if not isinstance(value, str):
        raise wrong_shape(key, "text", value)
    return value


def whole_number(value: object, repairs: Repairs) -> object:
    """Return `"5"` and `5.0` as 5, and any other value unchanged."""
    if isinstance(value, str) and (numeral := _NUMERAL.fullmatch(value)):
        repairs.append(Repair.NUMBERS_AS_STRINGS)
        return int(numeral[1])
    if isinstance(value, float) and value.is_integer() and abs(value) <= limits.HIGHEST_ID:
        repairs.append(Repair.DECIMAL_POINTS)
        return int(value)
    return value


def expect_id(value: object, key: str, repairs: Repairs) -> int:
    number = whole_number(value, repairs)
    if type(number) is not int or not 0 <= number <= limits.HIGHEST_ID:
        raise wrong_shape(key, f"an id from 0 to {limits.HIGHEST_ID:,}", number)
    return number


def expect_flag(value: object, key: str, repairs: Repairs) -> bool | None:
    if value is None or isinstance(value, bool):
        return value
    flag = _FLAG_SPELLINGS.get(str(value).lower()) if isinstance(value, str | int) else None
    if flag is None:
        raise wrong_shape(key, "true or false", value)
    repairs.append(Repair.FLAGS_NOT_BOOLEAN)
    return flag


def expect_token(
    value: object, key: str, repairs: Repairs, token_id: int | None = None
) -> WrittenToken:
    """Read a token that is written as its text, or as an object with `content` and flags."""
    if isinstance(value, str):
        return WrittenToken(value, token_id)
    if not isinstance(value, dict):
        raise wrong_shape(key, "a token", value)
    content = expect_text(value.get("content"), f"{key}.content")
    flags = [expect_flag(value.get(flag), f"{key}.{flag}", repairs) for flag in FLAGS]
    return WrittenToken(content, token_id, *flags)


def expect_ids(written: Mapping[str, Any], key: str, repairs: Repairs) -> Mapping[str, int]:
    """Read a map from token to id."""
    check_tokens(len(written))
    numbers = written.values()
    if set(map(type, numbers)) == {int} and min(numbers) >= 0 and max(numbers) <= limits.HIGHEST_ID:
        return written
    return {
        token: expect_id(value, member(key, token), repairs) for token, value in written.items()
    }


def expect_vocabulary(written: Mapping[str, Any], key: str, repairs: Repairs) -> Vocabulary:
    return Vocabulary.from_mapping(expect_ids(written, key, repairs))
