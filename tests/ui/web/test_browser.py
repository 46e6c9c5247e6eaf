"""The pages as a person sees them, in Chromium."""

from itertools import combinations

import pytest

from catalog.ui.web.links import link, model_link
from tests.ui.web.models import HOSTILE, ODD_NAMES

PAGES = [
    "/",
    "/search?q=%3C",
    "/model?name=hostile",
    "/compare?a=acme/base&b=hostile",
    "/tokens?model=hostile",
    "/shared?role=pad&id=9",
    "/shared?others=alone",
    "/diff?a=acme/base&b=hostile&part=added",
    "/diff?a=acme/base&b=hostile&part=settings",
    "/models",
    "/compare?a=hostile",
]


def boxes(page, selector):
    return [element.bounding_box() for element in page.locator(selector).all()]


def overlap(a, b):
    sides = (("x", "width"), ("y", "height"))
    return all(a[at] < b[at] + b[size] and b[at] < a[at] + a[size] for at, size in sides)


@pytest.mark.parametrize("width", [1280, 360])
def test_one_token_in_250_000_that_has_no_row_is_a_click_from_home(page, width):
    page.set_viewport_size({"width": width, "height": 720})
    page.goto("/")
    page.locator("#findings .finding.error").get_by_role("link", name="large").click()

    assert "<late> has id 250001" in page.locator("#findings").inner_text()
    [late] = boxes(page, ".stretched.no-row")
    [fits] = boxes(page, ".stretched.added")
    end = boxes(page, ".embedding-end line")[-1]
    assert fits["x"] < end["x"] < late["x"] + 2
    assert late["y"] + late["height"] < 720
    assert min(box["width"] for box in boxes(page, ".stretched")) > 12
    assert page.locator(".for-no-row text").text_content() == "mask: no row"
    colours = page.eval_on_selector_all(".stretched", "e => e.map(r => getComputedStyle(r).fill)")
    assert colours.count(colours[-1]) == 1


@pytest.mark.parametrize("name", ["large", "hostile", "sieve", "acme/shuffled"])
@pytest.mark.parametrize("width", [1280, 360])
def test_no_text_on_a_map_is_covered_or_cut_off(page, name, width):
    page.set_viewport_size({"width": width, "height": 720})
    page.goto(model_link(name))
    texts = boxes(page, ".id-map text:visible")
    assert len(texts) >= 4
    assert not any(overlap(a, b) for a, b in combinations(texts, 2))
    assert all(0 <= box["x"] <= width - box["width"] for box in texts)


def test_home_shows_the_groups_and_families(page):
    page.goto("/")
    assert page.locator("#pad li").first.inner_text().startswith("id 3 11 models")
    assert page.locator("#eos li").first.inner_text().startswith("id 2 11 models")
    assert (
        "extends the vocabulary of 9 tokens above"
        in page.locator("#families .depth-1", has_text="wider").inner_text()
    )


def test_from_a_search_to_a_comparison(page):
    page.goto("/")
    page.get_by_role("searchbox").fill("acme/ba")
    page.keyboard.press("Enter")
    page.locator("#models").get_by_role("link", name="acme/base").click()
    page.locator("main").get_by_role("link", name="Compare").click()
    page.get_by_label("Second model").fill("chat")
    page.get_by_role("button", name="Compare").click()
    page.wait_for_url(lambda url: "b=chat" in url)

    assert page.locator("#maps h2").all_inner_texts() == ["acme/base", "acme/chat"]
    assert page.locator(".id-map").count() == 2
    assert page.locator("#verdicts tbody tr").count() == 6
    assert page.locator("#verdicts .badge").first.inner_text() == "yes"
    assert page.locator("#added tbody").inner_text().split() == ["9", "<tool>"]
    assert "-one" in page.locator(".template .minus").all_inner_texts()
    assert "+two" in page.locator(".template .plus").all_inner_texts()


def test_two_maps_share_one_scale(page):
    page.goto("/compare?a=sieve&b=large")
    small, large = (box["x"] for box in boxes(page, ".embedding-end line:first-child"))
    assert small < large / 5


@pytest.mark.parametrize(
    "path",
    [*PAGES, "/catalog/tokens?model=hostile", "/catalog?sql=select+*+from+settings"],
)
def test_tokens_stay_text(page, path):
    page.goto(path)
    assert page.evaluate("window.hacked") is None
    assert page.locator("img, main script").count() == 0
    if path != "/compare?a=hostile":
        assert HOSTILE[0] in page.locator("body").inner_text()


def test_what_was_typed_stays_text(page):
    typed = f'">{HOSTILE[1]}'
    page.goto(link("/search", q=typed))
    assert page.get_by_role("searchbox").input_value() == typed
    assert page.locator("img").count() == 0


@pytest.mark.parametrize("path", ["/model?name=hostile", "/catalog/tokens?model=hostile"])
def test_spaces_and_control_characters_can_be_seen(page, path):
    page.goto(path)
    shown = set(page.locator("code.token").all_inner_texts())
    assert {'" two  spaces "', '"a\\x00b\\n"', '"\\u202eabc"', "{{7*7}}", "<s>"} <= shown


def test_any_name_works_in_a_link(page):
    page.goto("/search?q=odd/")
    links = {a.inner_text(): a.get_attribute("href") for a in page.locator("#models a").all()}
    for name in ODD_NAMES:
        page.goto(links[name])
        assert page.locator("h1").inner_text() == name
    page.get_by_role("link", name="All tokens").click()
    page.locator("h1").get_by_role("link", name=name).click()
    page.wait_for_url(lambda url: "/model?" in url)
    assert page.locator("h1").inner_text() == name


def test_the_sql_console_runs_a_query(page):
    page.goto("/catalog")
    page.locator(".CodeMirror").evaluate("e => e.CodeMirror.setValue('select 6 * 7 as answer')")
    page.get_by_role("button", name="Run SQL").click()
    assert page.locator("td.col-answer").inner_text() == "42"


@pytest.mark.parametrize("path", PAGES)
def test_a_narrow_window_does_not_scroll_sideways(page, path):
    page.set_viewport_size({"width": 360, "height": 720})
    page.goto(path)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("path", ["/", "/catalog/models"])
def test_dark_mode_swaps_ink_and_paper(page, path):
    def ink_is_lighter():
        ink, paper = page.evaluate(
            "['color', 'backgroundColor'].map(key => getComputedStyle(document.body)[key])"
        )
        return int(ink[4:].split(",")[0]) > int(paper[4:].split(",")[0])

    page.goto(path)
    assert not ink_is_lighter()
    page.emulate_media(color_scheme="dark")
    assert ink_is_lighter()
