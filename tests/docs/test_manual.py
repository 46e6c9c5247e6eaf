import doctest
import inspect
import re
import shutil
from collections import Counter

import pytest

from catalog import Catalog
from docs.generate import COMMANDS, PAGES, beside_the_examples, examples_of, refreshed, run
from tests.places import CHECKOUT

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
RUNNABLE = [page for page in PAGES if "```pycon" in page.read_text(encoding="utf-8")]
LINKING = [*PAGES, CHECKOUT / "CHANGELOG.md", CHECKOUT / "examples/README.md"]


@each_page
def test_a_page_shows_what_the_product_prints(page):
    assert page.read_text(encoding="utf-8") == refreshed(page), "run `make docs`"


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_python_examples_run(page):
    blocks = re.findall(r"(?ms)^```pycon\n(.*?)^```", page.read_text(encoding="utf-8"))
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page.name, None, 0)
    with beside_the_examples():
        failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted > failed == 0


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors_of(page):
    """Name each heading as GitHub does, which numbers the ones that repeat."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    names = Counter(re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings)
    return {f"{name}-{n}" if n else name for name, count in names.items() for n in range(count)}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", LINKING, ids=lambda page: page.relative_to(CHECKOUT).as_posix())
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)", re.sub(r"`[^`\n]*`", "", prose_of(page)))
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_the_readme_leads_to_every_page():
    readme = (CHECKOUT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_public_method_is_in_the_manual():
    manual = (CHECKOUT / "docs/python.md").read_text(encoding="utf-8")
    methods = [name for name in vars(Catalog) if not name.startswith("_")]
    assert [name for name in methods if f"`{name}" not in manual] == []
    assert set(COMMANDS) - set(methods) == {"serve"}


@pytest.mark.parametrize("name", sorted(set(COMMANDS) - {"serve"}))
def test_the_manual_lists_the_arguments_of_each_method(name):
    manual = (CHECKOUT / "docs/python.md").read_text(encoding="utf-8")
    forms = re.findall(rf"`{name}\((.*?)\)`", manual.partition("## Methods")[2])
    _, *arguments = inspect.signature(getattr(Catalog, name)).parameters
    assert set(re.findall(r"\w+", " ".join(forms))) == set(arguments)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_in_help_run(name):
    examples = examples_of(name)
    assert examples[0] in run(f"tokcat {name} --help").stdout
    with beside_the_examples():
        shutil.copytree("examples", "models")
        for example in examples:
            # These need a network or the user's own stores, or never end.
            if not re.search(r"hf://|--hf-cache|tokcat serve", example):
                assert run(example).exit_code in (0, 1), example
