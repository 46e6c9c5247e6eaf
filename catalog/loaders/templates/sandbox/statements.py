"""Prints Jinja2's tree of a template as a MiniJinja program.

The engines scope variables differently. So each variable gets the name that Jinja2's compiler
would give it, which includes its depth, and is set where its scope begins.
"""

import json
from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from jinja2 import TemplateAssertionError, nodes
from jinja2.compiler import find_undeclared
from jinja2.idtracking import Symbols

from catalog.loaders.templates import syntax
from catalog.loaders.templates.sandbox.expressions import (
    Expressions,
    Scope,
    identifier,
    refusal,
    step,
)

_IMPLIED: tuple[str, ...] = ("caller", "kwargs", "varargs")
_LOOKS_BACK = ("index", "index0", "first", "previtem", "cycle", "changed", "depth", "depth0")


class Program:
    def __init__(self, macro_names: set[str]) -> None:
        self._expressions = Expressions(macro_names | {"caller"})
        self._value = self._expressions.of
        self._lines: list[str] = []
        self._temporaries = (f"t{number}" for number in count())

    def of(self, tree: nodes.Template) -> str:
        # MiniJinja reads all of an iterator before it starts a loop. So a loop counts through this
        # list, which takes no memory, and fetches each item when it is due.
        self._tag(tree, "set forever = [0] * 100000000")
        scope = Scope(Symbols())
        scope.symbols.analyze_node(tree)
        self._enter(tree, scope)
        self._body(tree.body, scope)
        return "\n".join(self._lines)

    def _tag(self, node: nodes.Node, *tags: str) -> None:
        self._lines.append("".join(f"{{% {tag} %}}" for tag in tags) + f"{{#{node.lineno}#}}")

    def _write(self, node: nodes.Node, text: str) -> None:
        self._lines.append(f"{{{{ {text} }}}}{{#{node.lineno}#}}")

    def _keep(self, node: nodes.Node, value: str) -> str:
        name = next(self._temporaries)
        self._tag(node, f"set {name} = {value}")
        return name

    def _enter(self, node: nodes.Node, scope: Scope) -> None:
        for reference, (action, source) in scope.symbols.loads.items():
            name, variable = reference.split("_", 2)[2], identifier(reference)
            if action == "alias":
                for prefix in ("", "m_", "k_") if name in self._expressions.macro_names else ("",):
                    self._tag(node, f"set {prefix}{variable} = {prefix}{identifier(source)}")
            elif action != "param":
                self._tag(node, f"set {variable} = {step(action, node, json.dumps(name))}")

    def _body(self, body: Iterable[nodes.Node], scope: Scope) -> None:
        for node in body:
            self._statement(node, scope)

    def _statement(self, node: nodes.Node, scope: Scope) -> None:
        match node:
            case nodes.Output():
                for part in node.nodes:
                    text = self._value(part, scope)
                    is_text = text[0] == text[-1] == '"'
                    self._write(part, text if is_text else step("text", part, text))
            case nodes.If():
                scope = replace(scope, is_conditional=True)
                for branch in (node, *node.elif_):
                    word = "if" if branch is node else "elif"
                    self._tag(branch, f"{word} {self._value(branch.test, scope)}")
                    self._body(branch.body, scope)
                self._tag(node, "else")
                self._body(node.else_, scope)
                self._tag(node, "endif")
            case nodes.Assign():
                self._assign(node.target, self._value(node.node, scope), scope)
            case nodes.For():
                self._for(node, scope)
            case nodes.Break() | nodes.Continue():
                self._jump(node, scope)
            case nodes.Macro():
                self._macro(node, scope.variable(node.name), scope)
            case nodes.CallBlock():
                self._call_block(node, scope)
            case nodes.AssignBlock():
                self._assign(node.target, self._captured(node, scope), scope, is_block=True)
            case nodes.FilterBlock():
                text = step("only_text", node, self._captured(node, scope))
                self._write(node, step("text", node, text))
            case nodes.With() | nodes.Scope():
                inner = scope.inner()
                inner.symbols.analyze_node(node)
                self._enter(node, inner)
                if isinstance(node, nodes.With):
                    for target, value in zip(node.targets, node.values, strict=True):
                        self._assign(target, self._value(value, scope), inner)
                self._body(node.body, inner)
            case nodes.ScopedEvalContextModifier(
                options=[nodes.Keyword(value=nodes.Const(value=False))]
            ):
                self._body(node.body, scope)
            case nodes.Include() | nodes.Import() | nodes.FromImport() | nodes.Extends():
                self._write(node, step("fail", node, '"it asks for another template\'s file"'))
            case _:
                tag = "block" if isinstance(node, nodes.Block) else "autoescape"
                self._write(node, refusal(f"it uses the tag `{tag}`", node))

    def _assign(self, target: nodes.Node, value: str, scope: Scope, is_block: bool = False) -> None:
        match target:
            case nodes.Name():
                self._tag(target, f"set {scope.variable(target.name)} = {value}")
            case nodes.NSRef():
                owner, key = scope.variable(target.name), json.dumps(target.attr)
                self._keep(target, step("store", target, owner, key, value, json.dumps(is_block)))
            case nodes.Tuple():
                items = self._keep(target, step("unpack", target, value, len(target.items)))
                for index, part in enumerate(target.items):
                    self._assign(part, step("item", target, items, index), scope, is_block)

    def _captured(self, node: nodes.AssignBlock | nodes.FilterBlock, scope: Scope) -> str:
        inner, text = (
            scope.inner(is_captured=True, captured_since_loop=True),
            next(self._temporaries),
        )
        inner.symbols.analyze_node(node)
        self._enter(node, inner)
        self._tag(node, f"set {text}")
        self._body(node.body, inner)
        self._tag(node, "endset")
        return self._value(node.filter, inner, text)

    def _jump(self, node: nodes.Node, scope: Scope) -> None:
        word = type(node).__name__.lower()
        if not scope.in_loop:
            raise TemplateAssertionError(f"{word!r} is outside a loop", node.lineno)
        if scope.captured_since_loop:
            self._write(node, refusal(f"it uses {word!r} to leave a set or filter block", node))
        else:
            self._tag(node, word)

    def _for(self, node: nodes.For, scope: Scope) -> None:
        for name in syntax.below(node):
            if isinstance(name, nodes.Name) and (name.name, name.ctx) == ("loop", "store"):
                raise TemplateAssertionError("it assigns to the variable `loop`", name.lineno)
        if node.recursive:
            self._write(node, refusal("it has a recursive loop", node))
        inner = scope.inner(in_loop=True, captured_since_loop=False)
        has_loop = bool(find_undeclared(node.body, ("loop",)))
        if has_loop:
            inner.symbols.declare_parameter("loop")
        inner.symbols.analyze_node(node, for_branch="body")
        finished = self._keep(node, step("list", node, "0")) if node.else_ else ""
        loop = self._keep(node, step("loop", node, self._value(node.iter, scope)))
        if node.test:
            loop, item = self._start_filtered_loop(node, node.test, loop, scope)
        else:
            item = self._start_loop(node, loop)
        self._assign(node.target, item, inner)
        if has_loop:
            self._tag(node, f"set {inner.variable('loop')} = {loop}")
        self._enter(node, inner)
        self._body(node.body, inner)
        if finished:
            self._keep(node, step("append", node, finished, 0))
        self._tag(node, "endfor")
        if finished:
            inner = scope.inner()
            inner.symbols.analyze_node(node, for_branch="else")
            self._tag(node, f"if not {finished}")
            self._enter(node, inner)
            self._body(node.else_, inner)
            self._tag(node, "endif")

    def _start_loop(self, node: nodes.For, loop: str) -> str:
        self._tag(node, "for _ in forever")
        item = self._keep(node, step("advance", node, loop))
        self._tag(node, f"if {item} is float", "break", "endif")
        return item

    def _start_filtered_loop(
        self, node: nodes.For, test: nodes.Node, source: str, scope: Scope
    ) -> tuple[str, str]:
        """Skip the items that fail the test of `for ... if`, and return the loop and its item."""
        passed = self._keep(node, step("list", node, "0"))
        loop = self._keep(node, step("loop", node, passed))
        item = self._start_loop(node, source)
        inner = scope.inner()
        inner.symbols.analyze_node(node, for_branch="test")
        self._enter(node, inner)
        self._assign(node.target, item, inner)
        self._tag(node, f"if not {self._value(test, inner)}", "continue", "endif")
        self._keep(node, step("append", node, passed, self._value(node.target, inner)))
        body = [part for statement in node.body for part in (statement, *syntax.below(statement))]
        uses = sum(isinstance(part, nodes.Name) and part.name == "loop" for part in body)
        if uses == sum(_looks_back(part) for part in body):
            return loop, self._keep(node, step("advance", node, loop))
        # The body may ask what is to come, so every item is tested first.
        self._tag(node, "endfor")
        tested = _members_read(test, node.target)
        if any(isinstance(part, nodes.NSRef) and part.attr in tested for part in body):
            self._write(node, refusal("a loop looks ahead and changes what its test reads", node))
        return loop, self._start_loop(node, loop)

    def _call_block(self, node: nodes.CallBlock, scope: Scope) -> None:
        caller = next(self._temporaries)
        self._macro(node, caller, scope)
        if syntax.is_generation(node):
            body = f"m_{caller}({step('parameters', node, caller)},0,0)"
            text = step("generated", node, body, json.dumps(scope.is_captured))
        else:
            text = self._expressions.call(node.call, scope, caller)
        self._write(node, step("text", node, text))

    def _macro(self, node: nodes.Macro | nodes.CallBlock, variable: str, scope: Scope) -> None:
        inner = scope.inner(in_loop=False, is_captured=True)
        inner.symbols.analyze_node(node)
        declared = [parameter.name for parameter in node.args]
        defaults = dict(zip(reversed(declared), reversed(node.defaults), strict=False))
        used = find_undeclared(node.body, _IMPLIED)
        if len(set(declared)) < len(declared) or "caller" in used & {*declared} - {*defaults}:
            raise TemplateAssertionError("the parameters of a macro are invalid", node.lineno)
        implied = [name for name in _IMPLIED if name in used - {*declared}]
        for name in implied:
            inner.symbols.declare_parameter(name)
        self._tag(node, f"macro m_{variable}(given, m_given, k_given)")
        self._enter(node, inner)
        for index, name in enumerate(declared + implied):
            value = step("parameter", node, "given", index, json.dumps(name))
            self._tag(node, f"set {inner.variable(name)} = {value}")
        if "caller" in used:
            self._tag(node, *(f"set {p}_{inner.variable('caller')} = {p}_given" for p in "mk"))
        for index, name in enumerate(declared):
            if name in defaults:
                default = f"set {inner.variable(name)} = {self._value(defaults[name], inner)}"
                self._tag(node, f"if {step('omitted', node, 'given', index)}", default, "endif")
        self._body(node.body, inner)
        flags = "kwargs" in implied, "varargs" in implied, "caller" in used
        names = step("tuple", node, "0", *map(json.dumps, declared))
        name = json.dumps(node.name) if isinstance(node, nodes.Macro) else "none"
        signature = step("signature", node, name, names, *map(json.dumps, flags))
        self._tag(
            node, "endmacro", f"set {variable} = {signature}", f"set k_{variable} = {variable}"
        )


def _members_read(test: nodes.Node, target: nodes.Node) -> set[str]:
    """Return the members that the test of a loop reads, other than those of the loop's item."""
    members = filter(None, map(syntax.member, (test, *syntax.below(test))))
    item = syntax.variable(target)
    return {key for owner, key in members if not item or syntax.variable(owner) != item}


def _looks_back(node: nodes.Node) -> bool:
    match node:
        case nodes.Getattr(node=nodes.Name(name="loop")):
            return node.attr in _LOOKS_BACK
    return False
