"""Parsing the dialect of Jinja that chat templates are written in."""

from jinja2 import Environment, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser


class _GenerationTag(Extension):
    """`{% generation %}` marks the assistant's text for training, and writes only its body."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> list[nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


_ENVIRONMENT = Environment(
    trim_blocks=True, lstrip_blocks=True, extensions=[_GenerationTag, loopcontrols]
)


def parse(text: str) -> nodes.Template:
    return _ENVIRONMENT.parse(text)


def member(node: nodes.Node) -> tuple[nodes.Node, str] | None:
    """The owner and the key of `a.b`, `a['b']` or `a.get('b')`."""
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
    """The name that a node reads or sets, as in `text` or `state.text`."""
    match node:
        case nodes.Name(name=name):
            return name
        case nodes.NSRef(name=owner, attr=key):
            return f"{owner}.{key}"
    match member(node):
        case nodes.Name(name=owner), key:
            return f"{owner}.{key}"
    return None
