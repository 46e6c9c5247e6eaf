"""Writes down the type that the installed transformers 5 wants for each key of a config.json."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin

from catalog.loaders.classes.model_types import CLASS_BY_TYPE, V4_CLASS_BY_TYPE
from catalog.loaders.configs import model_types
from catalog.loaders.obstacles.shapes.model_configs import TABLE

_SIMPLE = {NoneType: "null", bool: "bool", int: "int", float: "float", str: "str", dict: "dict"}
_ANYTHING = {*_SIMPLE.values(), "list"}
# A type that is in none of these lists joins them by being given an entry in the table.
_TEXT_MODELS = {*CLASS_BY_TYPE, *V4_CLASS_BY_TYPE}.union(
    model_types.LEARNED, model_types.ROTARY, model_types.RELATIVE, model_types.ENCODER_ONLY
).union(json.loads(TABLE.read_text()))


def _kinds(annotation):
    """The kinds of JSON value of which the library may take one."""
    origin, inner = get_origin(annotation) or annotation, get_args(annotation)
    if origin in (Union, UnionType):
        return set().union(*map(_kinds, inner))
    if origin is Literal:
        return {_SIMPLE.get(type(value), "str") for value in inner}
    if origin is list:
        return {"ints" if inner == (int,) else "list"}
    if origin is Sequence:
        return {"list", "str"}
    if origin in _SIMPLE:
        return {_SIMPLE[origin]}
    # JSON holds no tuple, nor any other class. A name in quotes is not looked at.
    return set() if isinstance(origin, type) and origin.__name__ != "Any" else _ANYTHING


def types_of(config_class):
    keys = defaultdict(list)
    for field in fields(config_class):
        kinds = _kinds(field.type)
        is_checked = field.init and field.name in getattr(config_class, "__validators__", ())
        if is_checked and kinds and not kinds >= _ANYTHING:
            keys[" ".join(sorted(kinds))].append(field.name)
    return {kinds: " ".join(sorted(names)) for kinds, names in sorted(keys.items())}


def main():
    from transformers import CONFIG_MAPPING

    known = (name for name in sorted(_TEXT_MODELS) if name in CONFIG_MAPPING)
    rows = (f'"{name}": {json.dumps(types_of(CONFIG_MAPPING[name]))}' for name in known)
    TABLE.write_text("{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    main()
