"""A template that runs away ends alone, and the child process troubles nobody."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from catalog.loaders.templates.sandbox import limits, render
from catalog.loaders.templates.sandbox.process import PROCESS
from tests.loaders.sandbox.referee import NOW, ours


def repeated(start: str, change: str, times: int, end: str) -> str:
    return (
        f"{{% set n = namespace(v={start}) %}}{{% for i in range({times}) %}}"
        f"{{% set n.v = {change} %}}{{% endfor %}}{{{{ {end} }}}}"
    )


RUNAWAYS = {
    "loops": "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
    "recursion": "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
    "output": "{% for a in range(999) %}" + "x" * 9999 + "{% endfor %}",
    "product": "{{ ('a' * 10 ** 10)|length }}",
    "doubling": repeated("'ab'", "n.v ~ n.v", 40, "n.v|length"),
    "nesting": repeated("[]", "[n.v]", 30_000, "n.v"),
    "sharing": repeated("[1]", "[n.v, n.v]", 60, "n.v|tojson"),
    "power": "{{ 9 ** (9 ** 99) }}",
    "scopes": "".join(f"{{% if v{n} %}}{{% endif %}}" for n in range(2300)),
}
if sys.platform == "linux":
    RUNAWAYS["memory"] = "{{ 'a'.ljust(10 ** 10)|length }}"


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway_fails_and_the_next_template_works(name):
    found = render(RUNAWAYS[name], [{}] * 3, NOW)
    assert [each.failure.kind for each in found] == ["ran away"] * 3
    assert ours("{{ l[0] }}").text == "3"


@pytest.mark.parametrize("power", [10**99, 10**7])
def test_the_results_before_a_runaway_are_kept(power, monkeypatch):
    monkeypatch.setattr(limits, "BATCH_CHARACTERS", 20)
    found = render("{{ 'a' * 2 ** n }}", [{"n": n} for n in (0, 1, power, 1, 1, 1, 1)], NOW)
    assert [each.text or each.failure.kind for each in found] == ["a", "aa", *["ran away"] * 5]


@pytest.mark.parametrize(
    "template",
    ["{{ " + "l + " * 5000 + "l }}", "{% for x in [1] %}" * 30 + "{% endfor %}" * 30],
    ids=["sum", "loops"],
)
def test_nesting_that_python_refuses_gives_no_prompt(template):
    assert ours(template).failure.kind == "unsupported"


def test_the_limits_grow_with_the_conversation():
    messages = [{"role": "user", "content": "é" * 12_000}] * 400
    template = (
        "{% for m in messages %}{% for other in messages %}{% if other.role == 'tool' %}"
        "{% endif %}{% endfor %}{{ m.content }}{% endfor %}"
    )
    assert len(ours(template, messages=messages).text) == 4_800_000


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(4) as threads:
        texts = list(threads.map(lambda n: ours("{{ n }}", n=n).text, range(100)))
    assert texts == [str(n) for n in range(100)]


def test_a_child_that_died_while_idle_is_replaced():
    ours("")
    PROCESS._worker.process.kill()
    PROCESS._worker.process.wait()
    assert ours("a").text == "a"


def test_an_interrupted_call_leaves_no_answer_for_the_next(monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    ours("")
    monkeypatch.setattr(PROCESS._worker, "receive", interrupt)
    with pytest.raises(KeyboardInterrupt):
        ours("old")
    assert ours("new").text == "new"


@pytest.mark.parametrize("python", ["", "/no/such/python"])
def test_without_a_process_there_is_no_prompt(python, monkeypatch):
    PROCESS.close()
    monkeypatch.setattr(sys, "executable", python)
    failures = [each.failure for each in render("a", [{}, {}], NOW)]
    assert [failure.kind for failure in failures] == ["unsupported"] * 2
    assert "no process can start" in failures[0].cause


FORKS = """
import os, sys
from datetime import datetime
from catalog.loaders.templates.sandbox import render
def check(n):
    for _ in range(50):
        assert render("{{ n }}", [{"n": n}], datetime.now())[0].text == str(n)
check(0)
fork = os.fork()
check(fork)
if fork:
    assert os.waitpid(fork, 0)[1] == 0
    check(1)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
def test_a_fork_starts_its_own_child_and_nothing_is_printed():
    root = Path(__file__).parents[3]
    ended = subprocess.run(
        [sys.executable, "-X", "dev", "-c", FORKS], cwd=root, capture_output=True, text=True
    )
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "", "")
