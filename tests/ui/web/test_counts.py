"""In Chromium: each count is right, and leads to exactly what it counts."""

from collections import Counter

import pytest

from catalog import Catalog
from tests.builders import WORDS, write_files, write_model
from tests.ui.web.conftest import follow, press, serving, tab


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A catalog with findings of each severity, one of them against a base, and its server."""
    root = tmp_path_factory.mktemp("mixed")
    write_model(root / "m/gpt", chat_template="same")
    write_model(root / "m/distil-GPT", pad_token="</s>", chat_template="same")
    write_model(root / "m/gpt[x]", config={"vocab_size": 3})
    write_model(root / "m/other", words=WORDS[::-1], pad_token=None)
    tuned = write_model(root / "m/tuned", words=WORDS[::-1])
    write_files(tuned, {"adapter_config.json": {"base_model_name_or_path": "gpt"}})
    for name in ("lost/one", "lost/two", "gone"):
        write_files(root / "m" / name, {"added_tokens.json": {"<x>": 32000}})
    catalog = Catalog(root / "catalog.db")
    catalog.ingest(root / "m", jobs=1)
    with serving(catalog.path) as client:
        yield catalog, client


@pytest.fixture
def page(browser, mixed):
    with tab(browser, mixed[1]) as opened:
        yield opened


def names(page):
    return page.locator("#models td.name").all_inner_texts()


@pytest.mark.parametrize("severity", ["error", "warning", "info"])
def test_home_counts_the_findings_of_check_and_leads_to_them(page, mixed, severity):
    found = [each for each in mixed[0].check() if each.severity == severity]
    assert found
    page.goto("/")
    follow(page, page.locator("#findings h2").get_by_role("link", name=f"{len(found)} {severity}"))
    shown = page.locator(".finding p:nth-child(2)").all_inner_texts()
    assert sorted(shown) == sorted(each.message for each in found)


@pytest.mark.parametrize("path", ["/", "/findings"])
def test_missing_vocabularies_do_not_bury_the_other_errors(page, path):
    page.goto(path)
    rules = page.locator(".finding.error a.muted").all_inner_texts()
    assert rules == sorted(rules, key="vocabulary-missing".__eq__)
    assert rules[0] != rules[-1] == "vocabulary-missing"


@pytest.mark.parametrize(("path", "rule", "count"), [("/rules", 0, 2), ("/findings", 2, 0)])
def test_the_counts_by_rule_are_those_of_check(page, mixed, path, rule, count):
    expected = Counter(each.rule for each in mixed[0].check())
    assert "base-ids-moved" in expected
    page.goto(path)
    shown = Counter()
    for row in page.locator("tbody tr").all_inner_texts():
        cells = row.split("\t")
        shown[cells[rule].strip()] += int(cells[count].strip() or 0)
    assert +shown == expected

    follow(page, page.locator("tr", has_text="base-ids-moved").locator(".number a"))
    assert page.locator(".finding strong").all_inner_texts() == ["tuned"]


@pytest.mark.parametrize("path", ["/search", "/models"])
@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("gpt", ["distil-GPT", "gpt", "gpt[x]"]),
        ("[x]", ["gpt[x]"]),
        ("lost/*", ["lost/one", "lost/two"]),
    ],
)
def test_a_whole_name_does_not_hide_the_names_that_hold_it(page, path, typed, found):
    page.goto(path)
    page.locator("[name=q]").fill(typed)
    press(page, "Search" if path == "/search" else "Filter")
    assert names(page) == found


def test_the_incomplete_models_keep_the_filter_and_say_why(page):
    page.goto("/search?q=x&model=lost/")
    follow(page, page.get_by_role("link", name="2 models"))
    assert names(page) == ["lost/one", "lost/two"]
    assert "vocabulary" in page.locator("#models td").last.inner_text()
    follow(page, page.get_by_role("link", name="List them all"))
    assert names(page) == ["gone", "lost/one", "lost/two"]


def test_the_models_of_a_format_keep_the_filter(page):
    page.goto("/formats?model=distil")
    follow(page, page.get_by_role("link", name="1 model"))
    assert names(page) == ["distil-GPT"]


def test_a_search_that_finds_nothing_leads_to_one_that_does(page):
    page.goto("/search?q=+hello&model=other")
    follow(page, page.get_by_role("link", name="1 token whose decoded text"))
    assert "Ġhello" in page.locator("#tokens tbody").inner_text()

    page.goto("/search?q=HELL&model=other")
    follow(page, page.get_by_role("link", name="ignoring case"))
    assert "Ġhello" in page.locator("#tokens tbody").inner_text()


def test_a_vocabulary_can_be_filtered_to_its_special_tokens(browser, tmp_path):
    folder = write_model(tmp_path / "one")
    write_files(folder, {"added_tokens.json": {"plain": len(WORDS)}})
    Catalog(tmp_path / "c.db").ingest(folder, jobs=1)
    with serving(tmp_path / "c.db") as client, tab(browser, client) as page:
        page.goto("/tokens?model=one&added=on")
        assert "plain" in page.locator("#tokens tbody").inner_text()
        page.get_by_label("Only special tokens").check()
        press(page, "List")
        assert page.locator("td.number").all_inner_texts() == ["0", "1", "2", "3"]


def test_compare_lists_the_models_that_fit_a_use(page, mixed):
    def fitting(use):
        return [fit.model for fit in mixed[0].compat("gpt", use=use)]

    assert fitting("data") != fitting("vllm")
    page.goto("/compare?a=gpt")
    assert page.locator("#fits li > a").all_inner_texts() == fitting("data")
    page.get_by_label("Use").select_option(label="Draft in vLLM")
    press(page, "Compare")
    assert "speculative decoding in vLLM" in page.locator("#fits h2").inner_text()
    assert page.locator("#fits li > a").all_inner_texts() == fitting("vllm")


def test_the_models_that_may_fit_are_listed_with_their_causes(page, mixed):
    causes = mixed[0].compat("gpt").unknown_models
    assert {"gone", "lost/one", "lost/two"} <= set(causes)
    page.goto("/compare?a=gpt")
    follow(page, page.get_by_role("link", name=f"{len(causes)} other models"))
    assert page.locator("#fits li > a").all_inner_texts() == list(causes)
    assert page.locator("#fits li p").all_inner_texts() == list(causes.values())
