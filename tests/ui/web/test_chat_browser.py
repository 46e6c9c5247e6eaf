"""The chat and format pages as a person uses them, in Chromium."""

import pytest

from catalog import Catalog
from catalog.ui.web.links import link
from tests.builders import write_model
from tests.ui.web.conftest import follow, press, serving, tab
from tests.ui.web.models import ALIKE, HOSTILE
from tests.ui.web.test_legibility import AUDIT
from tests.ui.web.test_no_dead_ends import on_every_page

PAGES = [
    "/chat?a=hostile&b=team/&variables={}&tokens=on",
    "/chat?a=hostile&json=[",
    "/chat?a=hostile&prompt=1",
    "/formats",
    "/format?id=unknown",
    "/model?name=hostile",
    "/compare?a=team/base&b=hostile",
]


@pytest.fixture
def page(chat_page):
    chat_page.set_default_timeout(120_000)
    return chat_page


def texts_of(page, selector):
    return page.locator(selector).all_text_contents()


def test_prompts_stand_side_by_side_with_the_difference_marked(page):
    page.goto("/")
    follow(page, page.get_by_role("link", name="Chat", exact=True))
    page.get_by_label("Model 1").fill("team/*")
    press(page, "Show the prompts")

    assert [names.split() for names in texts_of(page, ".card .names")] == [
        ["team/base,", "team/copy"],
        ["team/tuned"],
    ]
    assert texts_of(page, "mark") == ["s", "u"]
    left, right = (each.bounding_box() for each in page.locator(".prompt").all())
    assert left["y"] == right["y"] < 720
    assert left["x"] + left["width"] < right["x"]
    reasons = page.locator("#no-prompt li").all_inner_texts()
    assert reasons[0].split() == ["It", "has", "no", "chat", "template", "team/plain"]
    assert "No <b>system" in reasons[1]


def test_a_conversation_is_written_with_the_keyboard_alone(page):
    page.goto("/chat?a=team/base&role1=system&text1=gone&role2=user&text2=ab")
    page.get_by_label("Message 1", exact=True).focus()
    for key in ("Tab", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    page.keyboard.type("\none \ntwo")
    assert page.get_by_label("Role of message 2").input_value() == "assistant"
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("t")
    with page.expect_navigation():
        page.keyboard.press("Control+Enter")

    expected = "<s>user↵\nab</s>↵\n<s>tool↵\n↵\none·↵\ntwo</s>↵\n<s>assistant↵\n"
    assert texts_of(page, ".prompt") == [expected]
    assert page.get_by_label("Message 2", exact=True).input_value() == "\none \ntwo"
    page.get_by_label("No generation prompt").check()
    press(page, "Show the prompts")
    assert texts_of(page, ".prompt") == [expected.removesuffix("<s>assistant↵\n")]


def test_bad_json_is_corrected_in_place(page):
    page.goto("/chat?a=named")
    page.locator("summary").click()
    page.get_by_label("Whole request").fill('[{"role": "user", "content": "x"}')
    assert page.locator("#replaced").is_visible()
    press(page, "Show the prompts")
    assert "line 1, column 34" in page.get_by_role("alert").inner_text()
    box = page.get_by_label("Whole request")
    box.fill(box.input_value() + "]")
    press(page, "Show the prompts")
    assert texts_of(page, ".prompt") == [":x"]


@pytest.mark.parametrize("size", [30_000, 250_000])
def test_too_long_a_conversation_is_refused_and_kept(page, size):
    """The first is more than a server usually takes, and the second more than Chromium sends."""
    page.goto("/chat?a=team/base")
    page.get_by_label("Message 1", exact=True).fill("語" * size)
    page.get_by_role("button", name="Show the prompts").click()
    assert "takes 20,000 characters" in page.locator("#message").inner_text()
    page.wait_for_load_state()
    assert page.get_by_label("Message 1", exact=True).input_value() == "語" * size


def test_a_mistyped_model_leads_to_its_candidates(page):
    page.goto("/chat?a=team/bsae&text1=kept")
    follow(page, page.locator("#candidates").get_by_role("link", name="team/base"))
    assert "kept" in page.locator(".prompt").inner_text()


def test_the_trained_tokens_are_marked(page):
    pytest.importorskip("transformers")
    page.goto("/chat?a=team/base&text1=a&role2=assistant&text2=ab&no_generation_prompt=on")
    page.get_by_label("Show the ids").check()
    press(page, "Show the prompts")
    assert texts_of(page, ".piece .trained")[:2] == ["ab", "</s>"]
    assert texts_of(page, ".piece:has(.trained) small")[:2] == ["6", "2"]


def test_prompts_stay_text(page):
    typed = f"</textarea></pre>{HOSTILE[1]}"
    page.goto(link("/chat", a="hostile", role1=f'">{HOSTILE[0]}', text1=typed, tokens="on"))
    [prompt] = texts_of(page, ".prompt")
    assert prompt.startswith(f"{HOSTILE[0]}{HOSTILE[1]}49 two··spaces a\\x00b↵\n\\u202eabc\\x1b[2J")
    assert typed in prompt
    assert texts_of(page, ".escape") == ["\\x00", "\\u202e", "\\x1b"]
    assert page.get_by_label("Message 1", exact=True).input_value() == typed
    assert page.evaluate("window.hacked") is None
    assert page.locator("img, main script").count() == 0


def test_a_large_catalog_comes_a_page_at_a_time(page):
    page.goto("/chat")
    assert page.locator(".card").count() == 12
    assert page.locator("#answer a").count() < 60
    total = int(page.locator("#answer h2").inner_text().split()[0])
    assert len(set(on_every_page(page, ".card h3"))) == total > 12

    page.goto("/chat?text1=kept")
    follow(page, page.get_by_role("link", name="200 more"))
    assert "kept" in page.locator(".prompt").inner_text()
    assert on_every_page(page, "#members td.name") == ALIKE


def test_a_format_leads_to_all_its_models_and_their_prompts(page):
    page.goto("/")
    follow(page, page.get_by_role("link", name="Formats"))
    follow(page, page.get_by_role("link", name="205 models"))
    assert on_every_page(page, "#models td.name") == ALIKE
    follow(page, page.get_by_role("link", name="The prompts of all"))
    page.get_by_label("Message 1", exact=True).fill("anew")
    press(page, "Show the prompts")
    assert page.locator("#answer h2").inner_text() == "1 prompt for 205 models"


def test_a_note_names_every_model_that_it_is_for(browser, tmp_path):
    reads_parts = (
        "{% for m in messages %}{% for p in m.content %}{{ p.text }}{% endfor %}{% endfor %}."
    )
    for name, template in {"one": reads_parts, "two": reads_parts, "without": "."}.items():
        write_model(tmp_path / "m" / name, chat_template=template)
    Catalog(tmp_path / "c.db").ingest(tmp_path / "m", jobs=1)
    with serving(tmp_path / "c.db") as client, tab(browser, client) as page:
        page.goto("/chat")
        assert texts_of(page, ".card .names a") == ["one", "two", "without"]
        assert texts_of(page, ".card .notice a") == ["one", "two"]


def test_a_model_leads_to_its_format_and_its_prompt(page):
    page.goto("/model?name=team/tuned")
    assert '"<s>user\\n"' in texts_of(page, ".format code.token")
    follow(page, page.get_by_role("link", name="Models with this format"))
    assert texts_of(page, "#models td.name") == ["team/tuned"]
    page.go_back()
    follow(page, page.get_by_role("link", name="Chat prompt"))
    assert page.locator(".prompt").inner_text().startswith("<s>user↵")


def test_a_comparison_leads_to_the_conversation_that_differs(page):
    page.goto("/compare?a=prod&b=prod@{1}")
    assert "a conversation with a system message" in page.locator(".verdict").inner_text()
    prompts = texts_of(page, ".prompt")
    assert texts_of(page, "mark") == ["s", "u"]
    follow(page, page.get_by_role("link", name="Edit this conversation"))
    assert texts_of(page, ".prompt") == prompts


@pytest.mark.parametrize("path", PAGES)
def test_a_page_fits_a_phone_and_can_be_read_in_light_and_dark(page, path):
    page.set_viewport_size({"width": 360, "height": 720})
    page.goto(path)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("img, main script").count() == 0
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(AUDIT) == []
