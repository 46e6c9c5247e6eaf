"""Prints Jinja2's expressions as MiniJinja's, with a filter of `operations` for each step."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from jinja2 import TemplateAssertionError, nodes
from jinja2.filters import FILTERS
from jinja2.idtracking import Symbols
from jinja2.tests import TESTS

_SURROGATE = re.compile("([\ud800-\udfff])")
# Jinja2 writes a bracket for each term of a sum, and Python reads no more than 200.
_MOST_TERMS = 180
# MiniJinja holds a text this short itself, and so can compare it.
_SHORT = 100

Invocation = nodes.Call | nodes.Filter | nodes.Test


@dataclass(frozen=True)
class Scope:
    symbols: Symbols
    """Jinja2's own account of which variable each name means here."""
    is_conditional: bool = False
    """Whether an unknown filter is an error only when it is reached."""
    in_loop: bool = False
    is_captured: bool = False
    """Whether what is written here becomes a value, as in a macro."""
    captured_since_loop: bool = False

    def inner(self, **changes: bool) -> "Scope":
        return replace(self, symbols=Symbols(self.symbols), is_conditional=False, **changes)

    def variable(self, name: str) -> str:
        return identifier(self.symbols.ref(name))


def identifier(reference: str) -> str:
    return reference if reference.isascii() else f"u{reference.encode().hex()}"


def step(name: str, node: nodes.Node, first: str, *rest: object) -> str:
    """Print a call of an operation. It is told the line, to report if it fails."""
    return f"{first}|{name}({','.join(map(str, (node.lineno or 'none', *rest)))})"


def constant(value: object, node: nodes.Node) -> str:
    if isinstance(value, str) and not _SURROGATE.search(value):
        return json.dumps(value)
    if value is None or (isinstance(value, int) and value < 2**63):
        return str(value).lower()
    if isinstance(value, str):
        # They go one by one, since JSON would join a pair of surrogates.
        pieces = _SURROGATE.split(value)
        return step("concat", node, *(step("literal", node, _quoted(piece)) for piece in pieces))
    return step("literal", node, _quoted(value))


def _quoted(value: object) -> str:
    return json.dumps(json.dumps(value))


def refusal(cause: str, node: nodes.Node) -> str:
    return step("refuse", node, json.dumps(cause))


def _has_arguments(node: Invocation) -> bool:
    return bool(node.args or node.kwargs or node.dyn_args or node.dyn_kwargs)


class Expressions:
    """Prints the expressions of one template.

    Python cannot hold a macro of MiniJinja's. So the variable `v` of a macro holds its signature,
    and `m_v` its body. `k_v` keeps the signature, to show whether `v` has been set again since.
    """

    def __init__(self, macro_names: set[str]) -> None:
        self.macro_names = macro_names

    def of(self, node: nodes.Node | None, scope: Scope, block: str = "none") -> str:
        """Print an expression. `block` is what the filters of a filter block start from."""
        match node:
            case None:
                return block
            case nodes.Name(name="self") if self._is_template_itself(scope):
                return refusal("it uses the variable `self`", node)
            case nodes.Name(name=name):
                return scope.variable(name)
            case nodes.Const(value=value) | nodes.TemplateData(data=value):
                return constant(value, node)
            case nodes.Getattr():
                return step("attribute", node, self.of(node.node, scope), json.dumps(node.attr))
            case nodes.Getitem(arg=nodes.Slice(start=start, stop=stop, step=stride)):
                return step("slice", node, *self._each((node.node, start, stop, stride), scope))
            case nodes.Getitem():
                return step("item", node, *self._each((node.node, node.arg), scope))
            case nodes.Compare():
                return self._comparison(node, scope)
            case nodes.Test(name="none" | "true" | "false") if not _has_arguments(node):
                return f"({self.of(node.node, scope)} is {node.name})"
            case nodes.Filter() | nodes.Test():
                return self._filter(node, scope, block)
            case nodes.Call():
                return self.call(node, scope)
            case nodes.And() | nodes.Or() | nodes.Add():
                return self._chain(node, scope)
            case nodes.Not():
                return f"(not {self.of(node.node, scope)})"
            case nodes.BinExpr() | nodes.UnaryExpr() | nodes.Concat():
                operands = self._each(node.iter_child_nodes(), scope)
                return step(type(node).__name__.lower(), node, *operands)
            case nodes.List() | nodes.Tuple():
                return step(type(node).__name__.lower(), node, "0", *self._each(node.items, scope))
            case nodes.Dict():
                parts = (part for pair in node.items for part in (pair.key, pair.value))
                return step("dict", node, "0", *self._each(parts, scope))
            case nodes.CondExpr():
                scope = replace(scope, is_conditional=True)
                chosen, test = self._each((node.expr1, node.test), scope)
                other = self.of(node.expr2, scope, step("no_else", node, "0"))
                return f"({chosen} if {test} else {other})"
        raise TemplateAssertionError("invalid syntax", node.lineno)

    def call(self, node: nodes.Call, scope: Scope, caller: str | None = None) -> str:
        callee = self.of(node.node, scope)
        if isinstance(node.node, nodes.Name) and node.node.name in self.macro_names:
            bound = step("bind", node, callee, f"k_{callee}", *self._packed(node, scope, caller))
            kept, given = step("kept", node, "0"), f"m_{caller},{caller}" if caller else "0,0"
            return f"(m_{callee}({kept},{given}) if {bound} else {kept})"
        if caller:
            return refusal("it has a call block for something that is not a macro", node)
        return self._invocation("call", node, callee, scope)

    @staticmethod
    def _is_template_itself(scope: Scope) -> bool:
        return scope.symbols.find_load(scope.symbols.ref("self")) == ("resolve", "self")

    def _each(self, parts: Iterable[nodes.Node | None], scope: Scope) -> list[str]:
        return [self.of(part, scope) for part in parts]

    def _chain(self, node: nodes.BinExpr, scope: Scope) -> str:
        """Print `a + b + c` flat, since MiniJinja allows less nesting than Jinja2."""
        terms, first = [node.right], node.left
        while isinstance(first, nodes.BinExpr) and first.operator == node.operator:
            terms.append(first.right)
            first = first.left
        if len(terms) > _MOST_TERMS:
            raise RecursionError
        printed = self._each((first, *reversed(terms)), scope)
        if isinstance(node, nodes.Add):
            return step("add", node, *printed)
        return f"({f' {node.operator} '.join(printed)})"

    def _comparison(self, node: nodes.Compare, scope: Scope) -> str:
        left, links = self.of(node.expr, scope), []
        match node.ops:
            case [nodes.Operand(op="eq" | "ne" as op, expr=nodes.Const(value=str(text)))] if (
                len(text) < _SHORT and text.isascii()
            ):
                return f"({left} {'==' if op == 'eq' else '!='} {json.dumps(text)})"
        for link in node.ops:
            links.append(step("compare", node, left, f'"{link.op}"', self.of(link.expr, scope)))
            left = step("kept", node, "0")
        return f"({' and '.join(links)})" if links[1:] else links[0]

    def _filter(self, node: nodes.Filter | nodes.Test, scope: Scope, block: str) -> str:
        kind = type(node).__name__.lower()
        value = self.of(node.node, scope, block)
        if node.name in (FILTERS if kind == "filter" else TESTS):
            return self._invocation(f"{kind}_{node.name}", node, value, scope)
        cause = f"No {kind} named {node.name!r}."
        if not scope.is_conditional:
            raise TemplateAssertionError(cause, node.lineno)
        return step("fail", node, json.dumps(cause))

    def _invocation(self, name: str, node: Invocation, first: str, scope: Scope) -> str:
        if node.kwargs or node.dyn_args or node.dyn_kwargs:
            return step("apply", node, first, f'"{name}"', *self._packed(node, scope))
        return step(name, node, first, *self._each(node.args, scope))

    def _packed(self, node: Invocation, scope: Scope, caller: str | None = None) -> tuple[str, str]:
        """Print the arguments of a call as a tuple and a dict."""
        named = [(keyword.key, self.of(keyword.value, scope)) for keyword in node.kwargs]
        named += [("caller", caller)] if caller else []
        if len(dict(named)) < len(named):
            raise TemplateAssertionError("a keyword argument is repeated", node.lineno)
        arguments = step("tuple", node, "0", *self._each(node.args, scope))
        keywords = step("dict", node, "0", *(f"{json.dumps(key)},{value}" for key, value in named))
        if node.dyn_args:
            arguments = step("spread", node, arguments, self.of(node.dyn_args, scope))
        if node.dyn_kwargs:
            keywords = step("merge", node, keywords, self.of(node.dyn_kwargs, scope))
        return arguments, keywords
