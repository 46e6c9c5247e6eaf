"""Reads from a template's source what it asks of its caller beyond a plain chat."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from jinja2 import nodes

from catalog.loaders.templates.syntax import below, member, parse

_GIVEN = (
    *("messages", "tools", "documents", "add_generation_prompt", "raise_exception"),
    *("strftime_now", "range", "dict", "namespace", "lipsum", "cycler", "joiner"),
    *("loop", "caller", "varargs", "kwargs", "self"),
)
_TOKENS = ("bos_token", "eos_token", "pad_token", "unk_token")
# The keys and roles of a plain chat, and what other formats of data call them.
_PLAIN_WORDS = (
    *("role", "content", "type", "text", "name", "tool_calls", "from", "value", "message"),
    *("system", "developer", "user", "assistant", "tool", "function", "ipython", "observation"),
    *("human", "gpt", "bot", "chatbot", "model", "ai"),
)
_OTHER_INPUT = re.compile(r"audio|speech|video|image|document|language|_lang|lang_", re.IGNORECASE)
_SHORTEST_TELLING = 4
_MOST_NAMES = 200


class Demands:
    def __init__(self, text: str) -> None:
        tree = parse(text)
        assert isinstance(tree, nodes.Template), "only a template that parses is asked about"
        self._tree = tree
        every = list(below(self._tree))
        names = [node for node in every if isinstance(node, nodes.Name)]
        self._local = {name.name for name in names if name.ctx != "load"}
        self._local |= {node.name for node in every if isinstance(node, nodes.Macro)}
        self._namespaces = {"loop"} | {node.name for node in every if isinstance(node, nodes.NSRef)}
        free = sorted({name.name for name in names} - self._local - set(_GIVEN))[:_MOST_NAMES]
        self.token_variables = [name for name in free if name.endswith("_token")]
        known = [*_GIVEN, *_TOKENS, *sorted(self._local)[:_MOST_NAMES]]
        self.own_variables = [
            name for name in free if not name.endswith("_token") and not _resembles(name, known)
        ]
        """The variables that only a caller can set, without those that look like a misspelling."""

    def is_deliberate(self, cause: str) -> bool:
        """Return whether an error's message is one that the template gives `raise_exception`."""
        return any(True for _ in self._guards(cause))

    def asks_for_more(self, cause: str) -> bool:
        """Return whether the template raised this error for want of an input that it names."""
        for tests in self._guards(cause):
            read = [node for test in tests for node in (test, *below(test))]
            if _OTHER_INPUT.search(cause) or any(map(self._is_other_input, read)):
                return True
        return False

    def is_about_system(self, cause: str) -> bool:
        """Return whether this error, or a test that leads to it, names the system message."""
        read = (n for tests in self._guards(cause) for test in tests for n in (test, *below(test)))
        words = (getattr(node, key, None) for node in read for key in ("value", "name", "attr"))
        return any("system" in word.lower() for word in (cause, *words) if isinstance(word, str))

    def _guards(self, cause: str) -> Iterator[list[nodes.Node]]:
        """Yield, for each call that may have raised the error, the tests that lead to it."""
        pending: list[tuple[nodes.Node, list[nodes.Node]]] = [(self._tree, [])]
        while pending:
            node, tests = pending.pop()
            match node:
                case nodes.Call(node=nodes.Name(name="raise_exception")) if _says(node, cause):
                    yield tests
                case nodes.If():
                    branches = [node, *node.elif_]
                    pending += [(child, [b.test]) for b in branches for child in b.body]
                    pending += [(child, [b.test for b in branches]) for child in node.else_]
                case nodes.CondExpr():
                    pending += [(child, [node.test]) for child in node.iter_child_nodes()]
                case _:
                    pending += [(child, tests) for child in node.iter_child_nodes()]

    def _is_other_input(self, node: nodes.Node) -> bool:
        match node:
            case nodes.Name(name=name):
                is_input = name in ("tools", "documents", *self.own_variables)
                return is_input or bool(_OTHER_INPUT.search(name))
            case nodes.Const(value=str(word)):
                return word.isidentifier() and not _resembles(word, _PLAIN_WORDS)
        match member(node):
            case nodes.Name(name=owner), key if owner in self._namespaces:
                return bool(_OTHER_INPUT.search(key))
            case _, key:
                is_method = hasattr(str, key) or hasattr(dict, key)
                return not is_method and not _resembles(key, _PLAIN_WORDS)
        return False


def roles_named(text: str) -> set[str]:
    """Return the texts that a template compares a message's role with, or looks it up among."""
    tree, named = parse(text), set[str]()
    assert isinstance(tree, nodes.Template), "only a template that parses is asked about"
    for node in below(tree):
        if isinstance(node, nodes.Compare | nodes.Assign) and _reads_role(node):
            constants = (each.value for each in below(node) if isinstance(each, nodes.Const))
            named.update(value for value in constants if isinstance(value, str))
    return named - {"role"}


def _reads_role(node: nodes.Compare | nodes.Assign) -> bool:
    if isinstance(node, nodes.Assign):
        is_table = isinstance(node.node, nodes.Dict | nodes.List)
        return is_table and "role" in getattr(node.target, "name", "")
    words = (getattr(each, key, None) for each in below(node) for key in ("value", "name", "attr"))
    return any("role" in word for word in words if isinstance(word, str))


def _says(call: nodes.Call, cause: str) -> bool:
    literals = (node.value for node in below(call) if isinstance(node, nodes.Const))
    # A long message may have been cut short.
    starts = [text.strip()[:40] for text in literals if isinstance(text, str)]
    return any(s in cause and (len(s) >= _SHORTEST_TELLING or s == cause) for s in starts)


def _resembles(word: str, known: tuple[str, ...] | list[str]) -> bool:
    return bool(get_close_matches(word.lower()[:40], known, n=1, cutoff=0.8))
