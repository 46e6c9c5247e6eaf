"""Turns the text of a template into a MiniJinja program, or says why there can be none."""

from functools import lru_cache

from jinja2 import TemplateSyntaxError, nodes

from catalog.loaders.templates import syntax
from catalog.loaders.templates.sandbox import limits
from catalog.loaders.templates.sandbox.rendered import TOO_DEEP, Failure
from catalog.loaders.templates.sandbox.statements import Program

# Jinja2 turns each loop into one of Python's, and Python allows no more inside one another.
_MOST_NESTED_LOOPS = 20
_SCOPES = (nodes.For, nodes.Macro, nodes.CallBlock)


@lru_cache(maxsize=64)
def translate(template: str) -> str | Failure:
    if isinstance(tree := syntax.parse(template), syntax.Invalid):
        return Failure("raised", tree.cause, tree.line)
    if failure := _too_intricate(tree):
        return failure
    try:
        return Program({n.name for n in syntax.below(tree) if isinstance(n, nodes.Macro)}).of(tree)
    except TemplateSyntaxError as error:
        return Failure("raised", error.message or "invalid syntax", error.lineno)
    except AssertionError:  # Jinja2 overlooks the variables in the filter of a set block.
        return Failure("raised", "Jinja2 cannot find the scope of a variable")
    except RecursionError:
        return Failure("unsupported", TOO_DEEP)
    except ValueError:
        return Failure("unsupported", "it has too long a number")


def _too_intricate(tree: nodes.Template) -> Failure | None:
    """Bound the work of translating, which is not done under the child's limits."""
    names, branches, visits = set(), 0, 0
    pending: list[tuple[nodes.Node, int]] = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > _MOST_NESTED_LOOPS:
            return Failure("unsupported", TOO_DEEP, node.lineno)
        if isinstance(node, (nodes.Name, nodes.NSRef, nodes.Macro)):
            names.add(node.name)
        branches += isinstance(node, nodes.If)
        visits += depth
        depth += isinstance(node, _SCOPES)
        pending += [(child, depth) for child in node.iter_child_nodes()]
    if len(names) * branches > limits.SCOPE_COPIES or visits > limits.SCOPE_VISITS:
        return Failure("ran away", "it has too many loops, branches and variables")
    return None
