"""Writes small random templates. `python -m tests.loaders.sandbox.random_templates 0 20000`
compares those of that range of seeds with transformers, and prints the ones that differ."""

import sys
import warnings
from collections import Counter
from random import Random

from tests.loaders.sandbox.referee import agrees, ours

ATOMS = """x; y; z; s; s; l; l; d; long; messages; messages[1]; messages[2].content; ns.a; ns.b;
    missing; tools; none; true; false; 0; 1; 2; 1.0; 2.5; ''; 'a'; 'b'; '<"'; '%s'; '{}'; []; {};
    loop.index; loop.last; d.items(); d.big; range(3)"""
FILTERS = """length; list; string; trim; safe; e; tojson; tojson(indent=1); first; last; int;
    float; title; upper; items; dictsort; sort; reverse; unique; select; reject('none'); sum; abs;
    map('string'); map(attribute='role'); selectattr('role', 'eq', 'user'); join(E); default(E);
    default(E, true); replace('a', E); indent(2); round; format(E); batch(2); max; attr('keys')"""
TESTS = """defined; undefined; none; string; mapping; iterable; sequence; number; integer; float;
    boolean; true; false; callable; escaped; odd; eq(E); in(E); sameas(false)"""
MEMBERS = """.items; .keys(); .values(); .b; .role; .get(E); .strip(); .split(','); .find('é');
    .startswith(E); .append(E); .format(E); .join(E); .count(E); [E]; [0]; [-1]; ['items']"""
EXPRESSIONS = """A; A; A; (E)|F; (E)|F; (E)|F; ((E) is T); (E)M; (E)M; (E + E); (E ~ E); (E - E);
    (E * 2); (E / E); (E // E); (E % E); (-l[0]); (E == E); (E == 'a'); (E != ''); (E < E);
    (0 <= E < E); (E in E); (E not in E); (E and E); (E or E); (not E); (E if E else E); (E if E);
    [E, E]; (E, E); {'a': E}; dict(a=E); f(E); g(y=E); (E if l)[1:]; (E if l)[::-1]"""
STATEMENTS = """{{ E }}; {{ V }}; {{ V }}; t; {% set V = E %}; {% set V = A %}; {% set ns.a = E %};
    {% set V, V = E, E %}; {% if E %}B{% endif %}; {% if A %}B{% elif E %}B{% else %}B{% endif %};
    {% for V in I %}B J B{% endfor %}; {% for V in I %}B J{% else %}B{% endfor %};
    {% for V in I if E %}B J{% endfor %}; {% for x, y in d|items %}B{% endfor %};
    {% set V %}B{% endset %}; {% filter upper %}B{% endfilter %}; {% with V = E %}B{% endwith %};
    {% macro h(x, z=A) %}B{% endmacro %}B{{ h(A) }}; {% call(V) c(A) %}B{% endcall %};
    {% generation %}B{% endgeneration %}"""
_RULES = {
    "A": ATOMS,
    "F": FILTERS,
    "T": TESTS,
    "M": MEMBERS,
    "E": EXPRESSIONS,
    "S": STATEMENTS,
    "B": "S; S; SS; SSS",
    "V": "x; y; z; s",
    "I": "l; l; messages; s; []; E",
    "J": "; ; {% if E %}{% break %}{% endif %}; {% if E %}{% continue %}{% endif %}",
}
_CHOICES = {name: [part.strip() for part in rule.split(";")] for name, rule in _RULES.items()}
_LEAVES = {"E": ["A"], "S": ["{{ V }}", "{% set V = A %}", "{{ A }}"]}
_PRELUDE = (
    "{% set ns = namespace(a=1) %}{% macro f(x) %}{{ x }}{{ y }}{% endmacro %}"
    "{% macro g(x=s, y=2) %}{% set z = x %}{{ z }}{{ y }}{% endmacro %}"
    "{% macro c(y) %}[{{ caller(y) }}]{% endmacro %}"
)


def random_template(seed: int) -> str:
    random = Random(seed)

    def expand(text: str, depth: int) -> str:
        choices = _CHOICES if depth > 0 else _CHOICES | _LEAVES
        return "".join(
            expand(random.choice(choices[c]), depth - (c in _LEAVES)) if c in choices else c
            for c in text
        )

    return _PRELUDE + expand("{{ E }}" if seed % 2 else "BB", random.randint(1, 3))


def verdict(template: str) -> str:
    rendered = ours(template)
    if rendered.failure and rendered.failure.kind == "unsupported":
        return rendered.failure.cause
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        return ("raised" if rendered.failure else "same") if agrees(template, rendered) else "WRONG"


if __name__ == "__main__":
    verdicts: Counter[str] = Counter()
    for seed in range(*map(int, sys.argv[1:])):
        verdicts[found := verdict(template := random_template(seed))] += 1
        if found == "WRONG":
            print(seed, template.removeprefix(_PRELUDE))
    print(verdicts)
