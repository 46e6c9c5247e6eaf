"""Parses the dialect of Jinja that chat templates are written in."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser


class _GenerationTag(Extension):
    """`{% generation %}` marks the assistant's text for training, and writes only its body."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        # It is a call block in transformers too, which decides the scope of its variables.
        return nodes.CallBlock(self.call_method("generation"), [], [], body, lineno=line)


_ENVIRONMENT = Environment(
    trim_blocks=True, lstrip_blocks=True, extensions=[_GenerationTag, loopcontrols]
)


class Invalid(NamedTuple):
    """Why Jinja cannot parse a template."""

    line: int | None
    cause: str


@lru_cache(maxsize=8)
def parse(text: str) -> nodes.Template | Invalid:
    """Return the tree of a template. Callers share it, so none may change it."""
    try:
        return _ENVIRONMENT.parse(text)
    except TemplateSyntaxError as error:
        return Invalid(error.lineno, error.message or "invalid syntax")
    except RecursionError:
        return Invalid(None, "it is nested too deeply")
    except (SyntaxError, ValueError):
        return Invalid(None, "it has a number that Python cannot read")


def is_generation(node: nodes.Node) -> bool:
    return isinstance(node, nodes.CallBlock) and isinstance(
        node.call.node, nodes.ExtensionAttribute
    )


def below(root: nodes.Node) -> Iterator[nodes.Node]:
    """Yield every node below the root. Jinja's `find_all` recurses, and so fails on a long sum."""
    pending = [*root.iter_child_nodes()][::-1]
    while pending:
        yield (node := pending.pop())
        pending += [*node.iter_child_nodes()][::-1]


def member(node: nodes.Node) -> tuple[nodes.Node, str] | None:
    """Return the owner and the key of `a.b`, `a['b']` or `a.get('b')`."""
    match node:
        case nodes.Getattr(node=owner, attr=key):
            return owner, key
        case nodes.Getitem(node=owner, arg=nodes.Const(value=str(key))):
            return owner, key
        case nodes.Call(
            node=nodes.Getattr(node=owner, attr="get"), args=[nodes.Const(value=str(key)), *_]
        ):
            return owner, key
    return None


def variable(node: nodes.Node) -> str | None:
    """Return the name that a node reads or sets, such as `text` or `state.text`."""
    match node:
        case nodes.Name(name=name):
            return name
        case nodes.NSRef(name=owner, attr=key):
            return f"{owner}.{key}"
    match member(node):
        case nodes.Name(name=owner), key:
            return f"{owner}.{key}"
    return None


def bindings(target: nodes.Node, value: nodes.Node) -> Iterator[tuple[str, nodes.Node]]:
    """Yield each name that an assignment sets, including the members of a dict or a namespace."""
    name = variable(target) or ""
    yield name, value
    match value:
        case nodes.Call(node=nodes.Name(name="namespace" | "dict"), kwargs=members):
            yield from ((f"{name}.{item.key}", item.value) for item in members)
        case nodes.Dict(items=items):
            for item in items:
                if isinstance(item.key, nodes.Const):
                    yield f"{name}.{item.key.value}", item.value


def defaults(macro: nodes.Macro) -> dict[str, nodes.Node]:
    names = (parameter.name for parameter in reversed(macro.args))
    return dict(zip(names, reversed(macro.defaults), strict=False))


def arguments(macro: nodes.Macro, call: nodes.Call) -> dict[str, nodes.Node]:
    """Return the arguments of one call of a macro, by parameter."""
    names = (parameter.name for parameter in macro.args)
    given: dict[str, nodes.Node] = dict(zip(names, call.args, strict=False))
    return given | {keyword.key: keyword.value for keyword in call.kwargs}
