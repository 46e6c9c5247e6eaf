"""In Chromium: each cut list leads to the rest, and a mistake keeps what was typed."""

import pytest

from catalog.ui.web.links import link
from tests.ui.web.conftest import follow, press
from tests.ui.web.models import LONG_NAME, SPACES, TWINS

ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) from n"


@pytest.fixture
def page(crowd_page):
    return crowd_page


def on_every_page(page, selector):
    texts = page.locator(selector).all_inner_texts()
    while (onward := page.locator("a[rel=next]")).count():
        follow(page, onward)
        texts += page.locator(selector).all_inner_texts()
    return texts


def test_a_search_leads_to_every_hit(page):
    page.goto(link("/search", q=" hello", match="decoded"))
    names = on_every_page(page, "#tokens td.name")
    assert (len(names), len(set(names)), names[-1]) == (210, 210, "wordy")

    page.get_by_label("In models").fill("wordy ")
    press(page, "Search")
    assert page.locator("#tokens tbody").inner_text().split()[:3] == ["wordy", "7", "Ġhello"]


def test_a_search_leads_to_every_model(page):
    page.goto("/search?q=twin")
    follow(page, page.get_by_role("link", name="85 more"))
    assert on_every_page(page, "#models td.name") == TWINS


def test_home_leads_to_a_whole_group_with_each_token_beside_its_model(page):
    page.goto("/")
    follow(page, page.locator("#pad").get_by_role("link", name="106 models"))
    assert page.locator("#meanings").inner_text().split()[-2:] == ["106", "models"]
    token, name = (page.locator(f"#members td {tag}").first.bounding_box() for tag in ("code", "a"))
    assert 0 < name["x"] - token["x"] < 300
    assert on_every_page(page, "#members td.name") == [LONG_NAME, *TWINS]


def test_home_leads_to_the_smaller_groups(page):
    page.goto("/")
    follow(page, page.locator("#pad").get_by_role("link", name="smaller groups"))
    assert page.locator("#groups tbody tr").count() == 52
    follow(page, page.locator("#groups tbody a").last)
    assert page.locator("#members td.name").all_inner_texts() == ["solo/100", "solo/101"]


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("no other model", "solo/102"),
        ("1 model with no pad token", "wordy"),
        ("id is unknown", "bare"),
    ],
)
def test_home_leads_to_the_models_in_no_group(page, words, name):
    page.goto("/")
    follow(page, page.locator("#pad").get_by_role("link", name=words))
    assert page.locator("#others td.name").all_inner_texts() == [name]


def test_home_leads_to_every_family_and_its_models(page):
    page.goto("/")
    follow(page, page.locator("#families").get_by_role("link", name="93 more"))
    assert len(on_every_page(page, "#families li")) == 105
    page.goto("/families")
    follow(page, page.get_by_role("link", name="106 models"))
    assert on_every_page(page, "#models td.name") == [LONG_NAME, *TWINS]


@pytest.mark.parametrize(
    "start", ["/model?name=twin/000", "/catalog/findings", "/findings", "/rules"]
)
def test_a_rule_leads_to_its_explanation_and_findings(page, start):
    page.goto(start)
    follow(page, page.get_by_role("link", name="pad-is-eos", exact=True).first)
    assert "What goes wrong" in page.locator("#rule").inner_text()
    assert on_every_page(page, ".finding strong") == [LONG_NAME, *TWINS]


def test_a_comparison_leads_to_every_token_and_to_whole_values(page):
    page.goto("/compare?a=twin/000&b=wordy")
    follow(page, page.locator("#added").get_by_role("link", name="all 1,500"))
    follow(page, page.locator("a[rel=next]"))
    assert page.locator("tbody tr").first.inner_text().split() == ["none", "109", "w100"]

    page.goto("/compare?a=twin/000&b=long")
    follow(page, page.locator("#settings").get_by_role("link", name="in full"))
    assert "x" * 80 + "the end" in page.locator("#settings").inner_text()


def test_one_model_leads_to_all_that_fit_it(page):
    page.goto("/compare")
    page.get_by_label("First model").fill("twin/000")
    press(page, "Compare")
    assert set(TWINS[1:]) <= set(on_every_page(page, "#fits li a"))


@pytest.mark.parametrize(("typed", "meant"), [("twin/10", "twin/104"), ("wrody", "wordy")])
def test_a_doubtful_name_keeps_the_comparison(page, typed, meant):
    page.goto(link("/compare", a="solo/000", b=typed))
    assert [page.locator(f"[name={side}]").input_value() for side in "ab"] == [
        "solo/000",
        typed,
    ]
    follow(page, page.get_by_role("link", name=meant))
    assert page.locator("#maps h2").all_inner_texts() == ["solo/000", meant]


def test_a_comparison_explains_itself(page):
    page.goto(link("/compare", a="twin/000 ", b=" long "))
    verdicts = page.locator("#verdicts").inner_text()
    assert [text.count("?") for text in page.locator(".question").all_inner_texts()] == [1] * 6
    assert f'"{SPACES}"' in verdicts
    assert page.locator("datalist option").count() == 211


def test_tokens_come_by_id_and_say_when_some_are_unknown(page):
    page.goto("/model?name=long")
    follow(page, page.get_by_role("link", name="All tokens"))
    assert page.locator("td.number").all_inner_texts() == [str(i) for i in range(10)]
    assert page.locator(".notice").count() == 0

    page.get_by_label("Model", exact=True).fill("bare")
    press(page, "List")
    assert "not every token of this model is known" in page.locator(".notice").inner_text()

    page.goto("/tokens?model=wordy&from=1300")
    assert on_every_page(page, "td.number") == [str(i) for i in range(1300, 1509)]


@pytest.mark.parametrize(
    "path",
    ["/catalog/tokens?model=wordy&_next=100", "/catalog?sql=select+*+from+tokens+limit+1509"],
)
def test_the_csv_link_gives_every_row(page, crowd, path):
    page.goto(path)
    href = page.get_by_role("link", name="CSV").last.get_attribute("href")
    assert len(crowd.get(href).text.splitlines()) == 1 + 1509


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("selct :x, '</textarea>'", "must be a SELECT"),
        ("select :x, nothing_at_all", "no such column"),
        (f"{ENDLESS} where i > length(:x)", "ran out of time"),
    ],
)
def test_a_mistake_in_the_console_keeps_the_editor(page, sql, message):
    page.goto(link("/catalog", sql=sql, x="kept", _timelimit=50))
    assert message in page.locator(".message-error").inner_text()
    assert page.locator(".CodeMirror").evaluate("e => e.CodeMirror.getValue()") == sql
    page.locator(".CodeMirror").evaluate("e => e.CodeMirror.setValue('select :x as answer')")
    press(page, "Run SQL")
    assert page.locator("td.col-answer").inner_text() == "kept"


@pytest.mark.parametrize(
    ("path", "box", "button"),
    [
        ("/search?q=x&match=id&model=wordy", "q", "Search"),
        ("/tokens?model=wordy&from=x", "from", "List"),
        ("/shared?role=eos&id=x&model=wordy", "id", "Show"),
        ("/catalog/tokens?model=wordy&_next=x", "_next", "Try again"),
    ],
)
def test_a_mistake_in_a_form_keeps_the_rest_of_it(page, path, box, button):
    assert page.goto(path).status == 400
    assert page.locator(f"[name={box}]").input_value() == "x"
    page.locator(f"[name={box}]").fill("2")
    press(page, button)
    assert page.url.endswith(path.replace("=x", "=2"))
    assert "wordy" in " ".join(page.locator("h1, tbody").all_inner_texts())


@pytest.mark.parametrize(
    "path",
    [
        "/search?q=9&match=id&model=long",
        "/tokens?model=long",
        "/model?name=long",
        "/models?q=long",
        "/shared?id=2&model=long",
        "/compare?a=twin/000&b=long",
        "/catalog/tokens?model=" + LONG_NAME,
    ],
)
def test_on_a_phone_every_cell_is_in_view(page, path):
    page.set_viewport_size({"width": 360, "height": 720})
    page.goto(path)
    edges = page.eval_on_selector_all(
        "td, td code", "all => all.map(e => e.getBoundingClientRect().right)"
    )
    assert 0 < max(edges) <= 360


def test_rows_come_before_facets(page):
    page.goto("/catalog/findings")
    rows, facets = (page.locator(part).bounding_box() for part in ("tbody", ".facet-results"))
    assert rows["y"] < facets["y"]


def test_a_token_stands_beside_its_decoded_text(page):
    page.goto("/tokens?model=wordy&from=7")
    assert page.locator("tbody tr").first.locator("code").all_inner_texts() == [
        "Ġhello",
        '" hello"',
    ]


def test_a_long_list_leads_straight_to_any_page(page):
    page.goto("/tokens?model=wordy&from=9")
    follow(page, page.get_by_role("link", name="Page 15"))
    assert page.locator("td.number").last.inner_text() == "1508"
    page.get_by_label("Go to page").fill("7")
    press(page, "Go")
    assert page.locator("td.number").first.inner_text() == "609"
    assert page.locator(".pager [aria-current]").inner_text() == "7"


def test_a_view_leads_straight_to_its_last_page_and_back(page):
    page.goto("/catalog/models?_sort=name")
    follow(page, page.get_by_role("link", name="Page 3"))
    assert page.locator("td.col-name").all_inner_texts() == [*TWINS[-10:], "wordy"]
    follow(page, page.get_by_role("link", name="Page 1"))
    assert page.locator("td.col-name").first.inner_text() == "bare"


@pytest.mark.parametrize(
    "path",
    ["/catalog/tokens?model=wordy&_next=100", "/catalog?sql=select+*+from+tokens+limit+1509"],
)
def test_the_json_link_gives_every_row(page, path):
    page.goto(path)
    with page.expect_response("**/*.json*") as answer:
        page.get_by_role("link", name="json", exact=True).click()
    whole = answer.value.json()
    assert (len(whole["rows"]), whole["truncated"], whole.get("next")) == (1509, False, None)


def test_a_mistake_keeps_the_line_breaks_of_any_parameter(page):
    page.goto(link("/catalog/tokens", token="\na\nb", _next="x"))
    assert page.locator("[name=token]").input_value() == "\na\nb"
