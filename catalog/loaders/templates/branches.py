"""Decides which branches of a template a plain chat reaches: a finished chat without tools."""

import operator
from collections.abc import Callable

from jinja2 import nodes

from catalog.loaders.templates.marks import is_literal
from catalog.loaders.templates.syntax import member, variable

Shapes = frozenset[str]
"""Every text that a node may produce, with the stand-ins of `marks` for the unknown parts."""

_ABSENT = frozenset(
    {
        "add_generation_prompt",
        "tools",
        "builtin_tools",
        "custom_tools",
        "tool_calls",
        "function_call",
        "tool_responses",
    }
)
_COMPARISONS = {
    "eq": operator.eq,
    "ne": operator.ne,
    "gt": operator.gt,
    "gteq": operator.ge,
    "lt": operator.lt,
    "lteq": operator.le,
}
_FIRST_INDEX = {"loop.index0": 0, "loop.index": 1}


def is_absent(node: nodes.Node) -> bool:
    """Return whether the node names something that a plain chat does not have."""
    if found := member(node):
        return found[1] in _ABSENT
    return isinstance(node, nodes.Name) and node.name in _ABSENT


class Branches:
    def __init__(self, shapes_of: Callable[[nodes.Node], Shapes], *, first_turn: bool) -> None:
        self._shapes_of = shapes_of
        self._first_turn = first_turn

    def taken(self, test: nodes.Node) -> bool | None:
        """Return whether a condition holds, or None if it can go either way."""
        match test:
            case nodes.Not(node=inner):
                holds = self.taken(inner)
                return None if holds is None else not holds
            case nodes.And() | nodes.Or():
                deciding = isinstance(test, nodes.Or)
                sides = {self.taken(test.left), self.taken(test.right)}
                return deciding if deciding in sides else None if None in sides else not deciding
            case nodes.Compare(expr=left, ops=[nodes.Operand(op=op, expr=right)]):
                return self._compare(left, op, right)
            case nodes.Test(node=nodes.Node() as inner, name=name) if is_absent(inner):
                return name in ("none", "undefined")
            case nodes.Const(value=value):
                return bool(value)
        if variable(test) == "loop.first":
            return self._first_turn
        if variable(test) == "loop.index0":
            return not self._first_turn
        is_unset = self._first_turn and variable(test) and self._literal(test) == ""
        return False if is_unset or is_absent(test) else None

    def _compare(self, left: nodes.Node, op: str, right: nodes.Node) -> bool | None:
        if (index := _FIRST_INDEX.get(variable(left) or "")) is not None:
            if self._first_turn and isinstance(right, nodes.Const) and op in _COMPARISONS:
                return _COMPARISONS[op](index, right.value) if type(right.value) is int else None
            return None
        if (text := self._literal(left)) is None:
            return None
        if op in ("in", "notin") and text in _ABSENT:
            return op == "notin"
        if op in ("in", "notin") and isinstance(right, nodes.List | nodes.Tuple):
            choices = [self._literal(item) for item in right.items]
            return None if None in choices else (text in choices) == (op == "in")
        if op in ("eq", "ne") and (other := self._literal(right)) is not None:
            return (text == other) == (op == "eq")
        return None

    def _literal(self, node: nodes.Node) -> str | None:
        text, *others = self._shapes_of(node)
        return text if not others and is_literal(text) else None
