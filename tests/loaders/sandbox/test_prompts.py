"""The sandbox gives what transformers gives, or says that it cannot tell."""

from collections import Counter

import pytest

from catalog.loaders.templates.sandbox import Failure, render
from tests.loaders.sandbox.random_templates import random_template, verdict
from tests.loaders.sandbox.referee import NOW, agrees, ours, theirs

SAME = r"""
{{ d }}{{ l }}{{ none }}{{ true }}{{ 1e20 }}{{ 1.0 }}{{ (1, 2.0) }}{{ ["it's", 'é\n'] }}
{{ d.b }}{{ d.big + 1 }}{{ d|tojson }}{{ d|tojson(indent=2, sort_keys=true) }}{{ s|tojson(true) }}
{{ d['items'] }}{{ d.items is defined }}{{ d.items.type }}{{ messages[0]['items'] is defined }}
{{ l.append(1) }}
{{ l.append is defined }}{{ d.__class__ }}{{ '{0.__class__}'.format(s) }}{{ s|attr('__len__') }}
{{ 'a' + none }}
{{ 'a' + missing }}
{{ 'a' ~ none ~ l ~ missing }}{{ missing|length }}{{ none|trim }}{{ none.a }}{{ l[9] }}
{{ missing.a }}
{{ s is sequence }}{{ d is sequence }}{{ none is iterable }}{{ missing is iterable }}
{% for x in none %}{% endfor %}
{% if []|select %}true{% endif %}{% set g = l|select %}{{ g|first }}{{ g|list }}{{ g|list }}
{{ l|select|length }}
{{ l|select|tojson }}
{{ 1 < 'a' }}
{{ 1 in s }}
{{ 1 < l[0] < 5 }}{{ 5 < l[0] < missing.a }}{{ 0 and 1 }}{{ '' or none }}
{{ messages[2].content|trim }}{{ messages[1].content|title }}{{ s.find('é') }}{{ '1.5'|int }}
{{ '%s %05.1f' % (s, 2) }}{{ '{} {a}'.format(1, a=2) }}{{ s.partition(',') }}{{ s.encode()|length }}
{{ -7 // 2 }}{{ -7 % 2 }}{{ 4 / 2 }}{{ 2 ** 3 ** 2 }}{{ 2.5|round }}
{{ '<b>'|safe + messages[1].content }}{{ long + ''|safe }}{{ s|safe ~ '<' }}{{ 'a'|safe == 'a' }}
{{ long == long ~ '' }}{{ long[:1] == 'é' }}{{ '\ud800'|length }}{{ '{{ "\\' }}
{% set y = 1 %}{% macro f() %}{{ y }}{% endmacro %}{% set y = 2 %}{{ f() }}
{% for x in l %}{{ s }}{% set s = x %}{{ s }}{% endfor %}{{ s }}
{% for x in l %}{{ s }}{% endfor %}{% set s = 1 %}
{% set é, forever, _ = l %}{% for t0 in l %}{{ é ~ forever ~ _ }}{% endfor %}
{% macro f(n) %}{{ g(n-1) if n }}{% endmacro %}{% macro g(n) %}a{{ f(n) }}{% endmacro %}{{ f(9) }}
{% macro f(a, b=a) %}{{ a }}{{ b }}{{ varargs }}{{ kwargs }}{% endmacro %}{{ f(1) }}{{ f(*l, **d) }}
{% macro f(a) %}{% endmacro %}{{ f(1, 2) }}
{{ f() }}{% macro f() %}{% endmacro %}
{% if range is undefined %}{% macro range(n) %}{% endmacro %}{% endif %}{{ range(2)|list }}
{% set n = namespace() %}{% for m in messages if m.role %}{% set n.role = loop.last %}{% endfor %}
{% macro f() %}{{ caller(1) }}{% endmacro %}{% call(x) f() %}{{ x }}{{ f is defined }}{% endcall %}
{% for x in l if x > 1 %}{{ [loop.index, loop.last, loop.previtem, loop.nextitem] }}{% endfor %}
{% set n = namespace(a=0) %}{% for x in l if not n.a %}{% set n.a = 1 %}{{ loop.index }}{% endfor %}
{% for x in l %}{{ loop.cycle('a', 'b') }}{% continue %}{% else %}else{% endfor %}
{% for a, b in l %}{% endfor %}
{% set n = namespace() %}{% set n.a | upper %}a{% endset %}{% set n.b = n %}{{ n }}
{% set d.a = 1 %}
{% set n = namespace(a=1) %}{{ n|attr('a') }}{{ n['a'] }}{{ n.__dict__ }}{{ n.b }}{{ d|attr('b') }}
{% for x in [('inf' ~ missing)|float, 0.5] %}{{ x }}{% endfor %}
{% set c = cycler(1, 2) %}{% set j = joiner() %}{{ j() }}{{ c.next() }}{{ j() }}{{ c.current }}
{{ dict(a=1) }}{{ dict.fromkeys(l) }}{{ range(3) }}{{ messages|groupby('role')|map('first')|list }}
{% if false %}{{ s|unknown }}{% include 'a' %}{% endif %}{{ s|unknown if false }}
{% if false %}{% for x in l %}{{ s|unknown }}{% endfor %}{% endif %}
{% if false %}{% break %}{% endif %}
{% for x in l %}{% generation %}{% break %}{% endgeneration %}{% endfor %}
{% generation %}{% set s = 1 %}{% endgeneration %}{{ s }}
{% include 'a' %}
{% autoescape false %}{{ long }}{% endautoescape %}{% raw %}{{ a }}{% endraw %}
{{ 1 +
""".strip().split("\n")


@pytest.mark.parametrize("template", [*SAME, "a\r\n  {% if l %}\r\n b\r{% endif %}\n\n", ""])
def test_a_template_gives_what_transformers_gives(template):
    assert agrees(template, ours(template))


def test_random_templates_give_what_transformers_gives():
    verdicts = {seed: verdict(random_template(seed)) for seed in range(200)}
    assert [seed for seed, found in verdicts.items() if found == "WRONG"] == []
    assert Counter(verdicts.values())["same"] > 80


@pytest.mark.parametrize(
    "part",
    [
        "{{ d.items }}",
        "{{ l|select }}",
        "{{ cycler(1) }}",
        "{{ l|random }}",
        "{{ d.keys() - l }}",
        "{{ self }}",
        "{{ '\\ud800' }}",
        "{% block a %}{% endblock %}",
        "{% autoescape true %}{% endautoescape %}",
        "{% set n = namespace(a=1) %}{% for x in l if n.a %}{% set n.a = loop.last %}{% endfor %}",
        "{% for x in l recursive %}{% endfor %}",
        "{% macro f() %}{% endmacro %}{% set g = f %}{{ g() }}",
        "{% for x in l %}{% set y %}{% break %}{% endset %}{% endfor %}",
    ],
)
def test_what_cannot_be_told_is_unsupported_only_when_it_is_reached(part):
    template = f"{{% if reached %}}\n{part}{{% endif %}}text"
    failure = ours(template, reached=True).failure
    assert (failure.kind, failure.line) == ("unsupported", 2)
    assert ours(template, reached=False).text == "text"


@pytest.mark.parametrize(
    ("template", "cause", "line"),
    [
        ("a\n\n{{ raise_exception('No ' ~ l[0]) }}", "No 3", 3),
        ("{% macro f() %}\n{{ x.y }}{% endmacro %}\n{{ f() }}", "'x' is undefined", 2),
        ("\n{{ s|nothing }}", "No filter named 'nothing'.", 2),
        ("\n{{ }}", "Expected an expression, got 'end of print statement'", 2),
    ],
)
def test_an_error_has_its_cause_and_line(template, cause, line):
    assert ours(template).failure == Failure("raised", cause, line)


def test_the_date_is_the_one_given():
    assert ours("{{ strftime_now('%d %b %Y') }}").text == "04 Mar 2025"


def test_each_context_has_its_own_result():
    found = render("{{ 6 // n }}", [{"n": 2}, {"n": 0}, {"n": object()}, {"n": 3}], NOW)
    outcomes = [each.text or each.failure.kind for each in found]
    assert outcomes == ["3", "raised", "unsupported", "2"]


def test_generation_blocks_are_where_transformers_says():
    template = (
        "{% for m in messages %}é{% generation %}{{ m.content }}{% endgeneration %}{% endfor %}"
        "{% generation %}{% endgeneration %}"
    )
    rendered = ours(template)
    assert (rendered.text, rendered.generated) == theirs(template)


@pytest.mark.parametrize(
    ("use", "text", "spans"),
    [("f()", "> a ", ((1, 4),)), ("f()|trim", ">a", ((1, 2),)), ("f()[:0]", ">", ())],
)
def test_a_generation_block_in_a_macro_is_where_its_text_lands(use, text, spans):
    macro = "{% macro f() %}{% generation %} a {% endgeneration %}{% endmacro %}"
    rendered = ours(f"{macro}>{{{{ {use} }}}}")
    assert (rendered.text, rendered.generated) == (text, spans)


def test_a_conversation_cannot_forge_a_generation_block():
    text = "\ufdd0(a\ufdd0)\ufdd01(b\ufdd01)"
    rendered = ours("{{ s }}", s=text)
    assert (rendered.text, rendered.generated) == (text, ())
