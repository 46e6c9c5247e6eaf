"""The string literals that can reach a template's output, as against those it only looks for."""

from collections import defaultdict
from collections.abc import Iterator

from jinja2 import nodes

from catalog.checks.templates.syntax import arguments, bindings, member, variable

# The arguments of other filters and methods (replace, split, trim) are searched for.
_WRITE_THEIR_ARGUMENTS = ("default", "d", "format", "join")


def written_literals(tree: nodes.Template) -> list[str]:
    values: dict[str | None, list[nodes.Node]] = defaultdict(list)
    for bound, value in _bound_names(tree):
        values[bound].append(value)

    literals = []
    pending: list[nodes.Node] = [*reversed(list(tree.find_all(nodes.Output)))]
    while pending:
        node = pending.pop()
        match node:
            case nodes.TemplateData(data=text) | nodes.Const(value=str(text)):
                literals.append(text)
            case _:
                assigned = values.pop(name, []) if (name := variable(node)) else []
                pending += reversed([*assigned, *_written_parts(node)])
    return literals


def _bound_names(tree: nodes.Template) -> Iterator[tuple[str, nodes.Node]]:
    """Each value that a name is given anywhere in the template, whatever its scope."""
    macros = {macro.name: macro for macro in tree.find_all(nodes.Macro)}
    for node in tree.find_all((nodes.Assign, nodes.For, nodes.With, nodes.Call)):
        match node:
            case nodes.Assign(target=target, node=value) | nodes.For(target=target, iter=value):
                yield from bindings(target, value)
            case nodes.With():
                for target, value in zip(node.targets, node.values, strict=True):
                    yield from bindings(target, value)
            case nodes.Call(node=nodes.Name(name=name)) if name in macros:
                yield from arguments(macros[name], node).items()


def _written_parts(node: nodes.Node) -> Iterator[nodes.Node]:
    """The children whose text can be part of the node's own."""
    match node:
        case nodes.Output() | nodes.Concat() | nodes.Add() | nodes.Mod() | nodes.Mul():
            yield from node.iter_child_nodes()
        case nodes.Or() | nodes.List() | nodes.Tuple() | nodes.Dict():
            yield from node.iter_child_nodes()
        case nodes.CondExpr():
            yield from node.iter_child_nodes(exclude=("test",))
        case nodes.Pair() | nodes.Keyword():
            yield node.value
        case nodes.Filter(name=name):
            only = None if name in _WRITE_THEIR_ARGUMENTS else ("node",)
            yield from node.iter_child_nodes(only=only)
        case nodes.Call(node=nodes.Getattr(node=owner, attr="get"), args=[_, *fallback]):
            yield from fallback if member(node) else (owner, *fallback)
        case nodes.Call(node=nodes.Getattr(node=owner, attr=method)):
            yield owner
            if method in _WRITE_THEIR_ARGUMENTS:
                yield from node.args
        case nodes.Getitem(node=owner) if member(node) is None:
            yield owner
