"""How a template can begin, and how it can end an assistant's turn.

This is data-flow analysis. Each part of the tree is given the set of texts that it could write;
both sides of an open condition count, a loop's body is read once, and nothing is called.
"""

import re
from collections.abc import Callable, Iterable

from jinja2 import nodes

from catalog.checks.templates.branches import Branches, Shapes, is_absent
from catalog.checks.templates.marks import CONTENT, MESSAGE, ROLE_TOKENS, UNKNOWN
from catalog.checks.templates.syntax import arguments, bindings, formatted_parts, member, variable

_MOST_STEPS = 200_000
_MOST_SHAPES = 32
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


def openings(tree: nodes.Template) -> tuple[str, ...]:
    """What can stand at the start of a chat that a user begins."""
    try:
        shapes = _Flow("user", first_turn=True, keep=_head).block(tree.body)
    except (_TooIntricate, RecursionError):
        return ()
    return tuple(sorted({shape.lstrip() for shape in shapes}))


def assistant_tails(tree: nodes.Template) -> tuple[str, ...]:
    """What can stand between an assistant's text and the next message, plainest first."""
    flow = _Flow("assistant", first_turn=False, keep=_tail)
    try:
        flow.block(tree.body)
    except (_TooIntricate, RecursionError):
        return ()
    tails = [turn[1:] for turn in flow.turns if turn.startswith(CONTENT)]
    return tuple(sorted(tails, key=lambda tail: (len(tail), tail)))


def _head(shape: str) -> str:
    start = _UP_TO_A_STAND_IN.match(shape, 0, _LONGEST_SHAPE)
    return start[0] if start else ""


def _tail(shape: str) -> str:
    start = max(shape.rfind(CONTENT), 0)
    return shape[start : start + _LONGEST_SHAPE]


class _Flow:
    def __init__(self, role: str, *, first_turn: bool, keep: Callable[[str], str]) -> None:
        self._role = role
        self._first_turn = first_turn
        self._keep = keep
        """Cuts a text down to the part that is asked about, which keeps the sets small."""
        self._branches = Branches(self._shapes, first_turn=first_turn)
        self._variables = {f"{name}_token": frozenset({mark}) for name, mark in ROLE_TOKENS.items()}
        self._macros: dict[str, nodes.Macro] = {}
        self._in_turn = False
        self._steps = 0
        self.turns: set[str] = set()
        """What the loops over the messages can write for one message."""

    def block(self, body: Iterable[nodes.Node]) -> Shapes:
        shapes = _NOTHING
        for node in body:
            if (more := self._shapes(node)) != _NOTHING:
                self._spend(len(shapes) * len(more))
                shapes = self._bounded(left + right for left in shapes for right in more)
        return shapes

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise _TooIntricate

    def _bounded(self, shapes: Iterable[str]) -> Shapes:
        # Stand-ins sort last, and the shapes that start with one are those that matter.
        return frozenset(sorted(set(map(self._keep, shapes)))[-_MOST_SHAPES:])

    def _shapes(self, node: nodes.Node) -> Shapes:
        self._spend(1)
        return self._statement(node) if isinstance(node, nodes.Stmt) else self._expression(node)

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
                return self._bounded(self._shapes(node.left) | self._shapes(node.right))
            case (
                nodes.Filter(node=nodes.Node() as inner, name=name)
                | nodes.Call(node=nodes.Getattr(node=inner, attr=name))
            ) if name in _LEAVE_MARKERS_ALONE:
                return self._shapes(inner)
            case nodes.Call(node=nodes.Name(name=name)) if name in self._macros:
                return self._macro(self._macros[name], node)
            case nodes.Getitem(node=nodes.Name(name=table), arg=key) if table in self._variables:
                entries = [self._variables.get(f"{table}.{text}") for text in self._shapes(key)]
                if len(entries) == 1 and entries[0]:
                    return entries[0]
        return self._variables.get(variable(node) or UNKNOWN) or self._opaque(node)

    def _opaque(self, node: nodes.Node) -> Shapes:
        """Of anything else we ask only whether it is the message, its role or its text."""
        owner, key = member(node) or (None, None)
        if owner and key == "role" and self._shapes(owner) == {MESSAGE}:
            return frozenset({self._role})
        parts = [shape for child in node.iter_child_nodes() for shape in self._shapes(child)]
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
            self._spend(len(before) // 10)
            self._variables = dict(before)
            shapes |= self.block(body)
            for name, value in self._variables.items():
                known = after.setdefault(name, value)
                if known is not value:
                    after[name] = self._bounded(known | value)
        self._variables = after
        return self._bounded(shapes)

    def _loop(self, loop: nodes.For) -> Shapes:
        if is_absent(loop.iter):
            return _NOTHING
        item = variable(loop.target) or ""
        if self._in_turn or not _is_over_messages(loop):
            self._variables[item] = self._opaque(loop.iter)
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
            for assignment in loop.find_all(nodes.NSRef):
                self.turns |= self._variables.get(variable(assignment) or "", _NOTHING)
        return shapes

    def _macro(self, macro: nodes.Macro, call: nodes.Call) -> Shapes:
        given = arguments(macro, call)
        outer = self._variables
        self._variables = outer | {name: self._shapes(value) for name, value in given.items()}
        # Taken out while it is read, so that a macro that calls itself is read once.
        self._macros.pop(macro.name, None)
        shapes = self.block(macro.body)
        self._macros[macro.name] = macro
        self._variables = outer
        return shapes


def _is_over_messages(loop: nodes.For) -> bool:
    sources = (loop.iter, *loop.iter.find_all(nodes.Name))
    if any(variable(source) == "messages" for source in sources):
        return True
    item = variable(loop.target)
    reads = loop.find_all((nodes.Getattr, nodes.Getitem, nodes.Call))
    return any(variable(node) in (f"{item}.role", f"{item}.content") for node in reads)
