"""How a template can begin, and how it can end an assistant's turn.

This is data-flow analysis. Each part of the tree is given the set of texts that it could write;
both sides of an open condition count, a loop's body is read once, and nothing is called.
"""

import re
from collections.abc import Callable, Iterable

from jinja2 import nodes

from catalog.loaders.templates.branches import Branches, Shapes, is_absent
from catalog.loaders.templates.marks import CONTENT, MESSAGE, ROLE_TOKENS, UNKNOWN
from catalog.loaders.templates.syntax import (
    arguments,
    below,
    bindings,
    defaults,
    formatted_parts,
    member,
    variable,
)

# A step joins or copies one text. Templates in use take about one for each character.
_STEPS_PER_CHARACTER = 50
_MOST_STEPS = 2_000_000
_STEPS_PER_NODE = 10
_MOST_SHAPES = 50_000
_MOST_DEPTH = 120
_LONGEST_SHAPE = 160
_NOTHING = frozenset({""})
_ANYTHING = frozenset({UNKNOWN})
_LEAVE_MARKERS_ALONE = (
    *("trim", "strip", "lstrip", "rstrip", "replace", "lower"),
    *("safe", "string", "default", "d"),
)
_UP_TO_A_STAND_IN = re.compile(r"[^\ud800-\udfff]*.?")


class _TooIntricate(Exception):
    pass


def openings(tree: nodes.Template, length: int) -> tuple[str, ...] | None:
    """Return how a chat that a user begins can start, or None if the template is too intricate."""
    try:
        shapes = _Flow("user", length, first_turn=True, keep=_head).block(tree.body)
    except (_TooIntricate, RecursionError):
        return None
    return tuple(sorted({shape.lstrip() for shape in shapes}))


def assistant_tails(tree: nodes.Template, length: int) -> tuple[str, ...] | None:
    """Return what can stand between an assistant's text and the next message, shortest first."""
    flow = _Flow("assistant", length, first_turn=False, keep=_tail)
    try:
        flow.block(tree.body)
    except (_TooIntricate, RecursionError):
        return None
    tails = [turn[1:] for turn in flow.turns if turn.startswith(CONTENT)]
    return tuple(sorted(tails, key=lambda tail: (len(tail), tail)))


def _head(shape: str) -> str:
    start = _UP_TO_A_STAND_IN.match(shape, 0, _LONGEST_SHAPE)
    return start[0] if start else ""


def _tail(shape: str) -> str:
    start = max(shape.rfind(CONTENT), 0)
    return shape[start : start + _LONGEST_SHAPE]


class _Flow:
    def __init__(
        self, role: str, length: int, *, first_turn: bool, keep: Callable[[str], str]
    ) -> None:
        self._role = role
        self._first_turn = first_turn
        self._keep = keep
        """Cuts a text down to the part that is asked about, which keeps the sets small."""
        self._branches = Branches(self._shapes, first_turn=first_turn)
        self._variables = {f"{name}_token": frozenset({mark}) for name, mark in ROLE_TOKENS.items()}
        self._macros: dict[str, nodes.Macro] = {}
        self._in_turn = False
        self._steps_left = min(_STEPS_PER_CHARACTER * length, _MOST_STEPS)
        self._depth = 0
        self.turns: set[str] = set()
        """What the loops over the messages can write for one message."""

    def block(self, body: Iterable[nodes.Node]) -> Shapes:
        shapes = _NOTHING
        for node in body:
            if (more := self._shapes(node)) != _NOTHING:
                self._spend(count := len(shapes) * len(more))
                if count > _MOST_SHAPES:
                    raise _TooIntricate
                shapes = frozenset(self._keep(left + right) for left in shapes for right in more)
        return shapes

    def _spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0 or self._depth > _MOST_DEPTH:
            raise _TooIntricate

    def _either(self, left: Shapes, right: Shapes) -> Shapes:
        self._spend(len(left) + len(right))
        return left | right

    def _below(self, root: nodes.Node) -> list[nodes.Node]:
        found = list(below(root))
        self._spend(len(found))
        return found

    def _shapes(self, node: nodes.Node) -> Shapes:
        self._depth += 1
        self._spend(_STEPS_PER_NODE)
        shapes = self._statement(node) if isinstance(node, nodes.Stmt) else self._expression(node)
        self._spend(len(shapes))
        self._depth -= 1
        return shapes

    def _statement(self, node: nodes.Stmt) -> Shapes:
        match node:
            case nodes.Output():
                return self.block(node.nodes)
            case nodes.If():
                arms = [(arm.test, arm.body) for arm in (node, *node.elif_)]
                return self._choice(arms, node.else_)
            case nodes.For():
                return self._loop(node)
            case nodes.Assign():
                for name, value in bindings(node.target, node.node):
                    self._variables[name] = self._shapes(value)
            case nodes.AssignBlock():
                self._variables[variable(node.target) or ""] = self.block(node.body)
            case nodes.Macro():
                self._macros[node.name] = node
            case nodes.With() | nodes.FilterBlock() | nodes.Block():
                return self.block(node.body)
        return _NOTHING

    def _expression(self, node: nodes.Node) -> Shapes:
        if parts := formatted_parts(node):
            return self.block(parts)
        known: dict[int, Shapes] = {}
        match node:
            case nodes.Const(value=False) if self._first_turn:
                # By a later turn, an earlier pass of the loop may have raised the flag.
                return _NOTHING
            case nodes.TemplateData(data=text) | nodes.Const(value=str(text)):
                return frozenset({self._keep(text)})
            case nodes.Add() | nodes.Concat():
                return self.block(node.iter_child_nodes())
            case nodes.CondExpr():
                return self._choice([(node.test, [node.expr1])], [node.expr2] if node.expr2 else [])
            case nodes.Or():
                return self._shapes(node.left) | self._shapes(node.right)
            case (
                nodes.Filter(node=nodes.Node() as inner, name=name)
                | nodes.Call(node=nodes.Getattr(node=inner, attr=name))
            ) if name in _LEAVE_MARKERS_ALONE:
                return self._shapes(inner)
            case nodes.Call(node=nodes.Name(name=name)) if name in self._macros:
                return self._macro(self._macros[name], node)
            case nodes.Getitem(node=nodes.Name(name=table), arg=key) if table in self._variables:
                known[id(key)] = keys = self._shapes(key)
                entries = [self._variables.get(f"{table}.{text}") for text in keys]
                if len(entries) == 1 and entries[0]:
                    return entries[0]
        return self._variables.get(variable(node) or UNKNOWN) or self._opaque(node, known)

    def _opaque(self, node: nodes.Node, known: dict[int, Shapes]) -> Shapes:
        """Decide only whether a node that is not understood is the message, its role or its text.

        `known` has the children that were read already. Reading them again would double the work at
        each level.
        """
        owner, key = member(node) or (None, None)
        if owner and key == "role":
            known[id(owner)] = self._shapes(owner)
            if known[id(owner)] == {MESSAGE}:
                return frozenset({self._role})
        children = node.iter_child_nodes()
        parts = [
            shape for child in children for shape in known.get(id(child)) or self._shapes(child)
        ]
        if isinstance(node, nodes.Getitem) and parts == [UNKNOWN, MESSAGE]:
            return frozenset({MESSAGE})
        if key in ("content", "value") or any(CONTENT in part for part in parts):
            return frozenset({CONTENT})
        return _ANYTHING

    def _choice(
        self, arms: list[tuple[nodes.Node, list[nodes.Node]]], otherwise: list[nodes.Node]
    ) -> Shapes:
        bodies = []
        for test, body in arms:
            taken = self._branches.taken(test)
            if taken is not False:
                bodies.append(body)
            if taken:
                return self._any_of(bodies)
        return self._any_of([*bodies, otherwise])

    def _any_of(self, bodies: list[list[nodes.Node]]) -> Shapes:
        before, after = self._variables, dict[str, Shapes]()
        shapes: set[str] = set()
        for body in bodies:
            self._spend(len(before) // 4)
            self._variables = dict(before)
            shapes |= self.block(body)
            for name, value in self._variables.items():
                known = after.setdefault(name, value)
                if known is not value:
                    after[name] = self._either(known, value)
        self._variables = after
        return frozenset(shapes)

    def _loop(self, loop: nodes.For) -> Shapes:
        if is_absent(loop.iter):
            return _NOTHING
        item = variable(loop.target) or ""
        if self._in_turn or not self._is_over_messages(loop):
            self._variables[item] = self._opaque(loop.iter, {})
            return self._any_of([loop.body, loop.else_])
        self._variables[item] = frozenset({MESSAGE})
        if loop.test and self._branches.taken(loop.test) is False:
            return _NOTHING
        self._in_turn = True
        shapes = self.block(loop.body)
        self._in_turn = False
        self.turns |= shapes
        if not any(CONTENT in shape for shape in shapes):
            # The loop may gather the chat in a namespace, to be written afterwards.
            for name in {variable(n) for n in self._below(loop) if isinstance(n, nodes.NSRef)}:
                self._spend(len(gathered := self._variables.get(name or "", _NOTHING)))
                self.turns |= gathered
        return shapes

    def _macro(self, macro: nodes.Macro, call: nodes.Call) -> Shapes:
        given = defaults(macro) | arguments(macro, call)
        outer = self._variables
        self._spend(len(outer) // 4)
        self._variables = outer | {name: self._shapes(value) for name, value in given.items()}
        # The macro is removed while it is read, so that one which calls itself is read once.
        self._macros.pop(macro.name, None)
        shapes = self.block(macro.body)
        self._macros[macro.name] = macro
        self._variables = outer
        return shapes

    def _is_over_messages(self, loop: nodes.For) -> bool:
        if any(variable(source) == "messages" for source in (loop.iter, *self._below(loop.iter))):
            return True
        item = variable(loop.target)
        return any(variable(n) in (f"{item}.role", f"{item}.content") for n in self._below(loop))
