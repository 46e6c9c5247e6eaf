"""Finds the string literals that can reach a template's output, and not those it only looks for."""

from collections import defaultdict
from collections.abc import Iterator

from jinja2 import nodes

from catalog.loaders.templates.syntax import arguments, below, bindings, defaults, member, variable

# Other filters and methods (replace, split, trim) only search for their arguments.
_WRITE_THEIR_ARGUMENTS = ("default", "d", "format", "join")


def written_literals(tree: nodes.Template) -> list[str]:
    values: dict[str | None, list[nodes.Node]] = defaultdict(list)
    every = list(below(tree))
    for bound, value in _bound_names(every):
        values[bound].append(value)

    literals = []
    pending: list[nodes.Node] = [node for node in reversed(every) if isinstance(node, nodes.Output)]
    while pending:
        node = pending.pop()
        match node:
            case nodes.TemplateData(data=text) | nodes.Const(value=str(text)):
                literals.append(text)
            case _:
                assigned = values.pop(name, []) if (name := variable(node)) else []
                pending += reversed([*assigned, *_written_parts(node)])
    return literals


def _bound_names(every: list[nodes.Node]) -> Iterator[tuple[str, nodes.Node]]:
    """Yield each value that a name is given anywhere in the template, whatever its scope."""
    macros = {node.name: node for node in every if isinstance(node, nodes.Macro)}
    unused_defaults = {name: defaults(macro) for name, macro in macros.items()}
    for node in every:
        match node:
            case nodes.Assign(target=target, node=value) | nodes.For(target=target, iter=value):
                yield from bindings(target, value)
            case nodes.With():
                for target, value in zip(node.targets, node.values, strict=True):
                    yield from bindings(target, value)
            case nodes.Call(node=nodes.Name(name=name)) if name in macros:
                given, unused = arguments(macros[name], node), unused_defaults[name]
                unused_defaults[name] = {key: unused[key] for key in given if key in unused}
                yield from (unused | given).items()


def _written_parts(node: nodes.Node) -> Iterator[nodes.Node]:
    """Yield the children whose text can be part of the node's own."""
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
