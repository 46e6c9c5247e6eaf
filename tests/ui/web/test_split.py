"""The page that cuts a text into pieces."""

import os

import pytest

from catalog import Catalog
from catalog.ui.web.links import link
from tests.builders import write_files, write_model
from tests.sources.conftest import hub, loopback_only  # noqa: F401
from tests.ui.web.conftest import press, serving, tab
from tests.ui.web.models import HOSTILE, ODD_NAMES


def split_link(**query):
    return link("/split", engine="tokenizers", **query)


def texts_of(page, selector):
    return page.locator(selector).all_text_contents()


def test_from_a_comparison_to_the_first_difference(page):
    page.goto("/compare?a=acme/base&b=acme/chat")
    page.get_by_role("link", name="Split a text with both").click()
    page.get_by_label("Engine").select_option("tokenizers")
    page.get_by_label("Text").fill("ab<tool>a")
    page.wait_for_url(lambda url: "text=ab%3Ctool%3Ea&" in url, timeout=120_000)

    assert texts_of(page, ".split h2 a") == ["acme/base", "acme/chat"]
    assert texts_of(page, ".split:last-child code") == ["ab", "<tool>", "a"]
    assert texts_of(page, ".split:last-child small") == ["6", "9", "4"]
    assert texts_of(page, ".differs code") == ["a", "<tool>"]
    colours = page.eval_on_selector_all(
        ".split:last-child code", "e => e.map(c => getComputedStyle(c).backgroundColor)"
    )
    assert len(set(colours)) == 3


def test_typing_goes_on_while_an_answer_is_awaited(page):
    held = []
    page.route("**/*only=pieces", lambda route: held.append(route))
    page.goto("/model?name=acme/base")
    page.get_by_role("link", name="Split a text").click()
    page.get_by_label("Engine").select_option("tokenizers")
    page.get_by_label("Text").fill("")
    page.keyboard.type("abba")
    page.get_by_text("Loading the tokenizers").wait_for()
    assert page.get_by_label("Text").input_value() == "abba"
    assert len(held) == 1

    with page.expect_request("**/*only=pieces") as second:
        held[0].fulfill(body='<div id="splits"></div>')
    assert "text=abba&" in second.value.url
    page.unroute("**/*only=pieces")
    page.locator(".piece").first.wait_for(timeout=120_000)
    assert texts_of(page, ".piece code") == ["ab", "b", "a"]


def test_a_mistyped_model_leads_to_its_candidates(page):
    page.goto(split_link(a="acme/base", text="ab"))
    page.get_by_label("Model 2").fill("acme/")
    page.keyboard.press("Tab")
    page.locator("#candidates").get_by_role("link", name="acme/shuffled").click()
    page.locator(".remark").wait_for()
    assert texts_of(page, ".remark") == [
        "It splits the text at the same places as acme/base, but the ids first differ at token 1."
    ]
    assert page.get_by_label("Text").input_value() == "ab"


def test_pieces_stay_text_and_fit_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 720})
    typed = "\n</textarea>" + "".join(HOSTILE[:3])
    page.goto(split_link(a="hostile", text=typed))
    assert page.get_by_label("Text").input_value() == typed
    page.get_by_label("Text").fill("".join(HOSTILE[:4]) + HOSTILE[5])
    page.get_by_text("\\u202eabc").wait_for()

    assert texts_of(page, ".piece code") == [*HOSTILE[:4], "\\u202eabc"]
    assert page.evaluate("window.hacked") is None
    assert page.locator("img, main script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_only_models_of_the_catalog_are_opened(site, site_folder):
    write_model(site_folder / "outside")
    for path in (site_folder / "outside", "outside", "./outside"):
        assert site.get(split_link(a=path, text="ab")).status_code == 404


@pytest.mark.parametrize("name", ODD_NAMES)
def test_a_name_means_one_model(site, name):
    assert site.get(split_link(a=name, text="ab")).text.count('class="piece ') == 1


def test_a_model_that_cannot_split_does_not_hide_the_others(site):
    html = site.get(split_link(a="bare", b="acme/base", text="ab")).text
    assert "it has no tokenizer.json" in html
    assert html.count('class="piece ') == 1


@pytest.mark.parametrize("text", ["a" * 4001, "你" * 120_000], ids=["long", "too long to send"])
def test_too_long_a_text_is_kept_and_refused(page, text):
    page.goto(split_link(a="acme/base", text=""))
    page.get_by_label("Text").focus()
    page.keyboard.insert_text(text)
    assert "takes 4,000 characters" in page.locator("#message").inner_text()
    assert page.get_by_label("Text").input_value() == text


def test_an_ambiguous_name_keeps_the_line_breaks(page):
    page.goto(split_link(a="acme/", text="\na\nb"))
    assert page.get_by_label("Text").input_value() == "\na\nb"
    page.get_by_label("Model 1").fill("acme/base")
    press(page, "Split")
    page.locator(".piece").first.wait_for(timeout=120_000)
    assert page.get_by_label("Text").input_value() == "\na\nb"


def test_the_first_difference_is_where_the_cuts_differ(browser, tmp_path):
    """As in gpt2 and BERT, one model's tokens hold their spaces and the other's do not."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers

    for name, words, splitter, decoder in (
        (
            "bytes",
            ["hello", ",", "Ġworld", "Ġit", "'s"],
            pre_tokenizers.ByteLevel(add_prefix_space=False),
            decoders.ByteLevel(),
        ),
        (
            "words",
            [",", "hello", "world", "it", "'", "s"],
            pre_tokenizers.BertPreTokenizer(),
            decoders.WordPiece(cleanup=False),
        ),
    ):
        made = Tokenizer(models.WordLevel({w: i for i, w in enumerate(words)}, unk_token=","))
        made.pre_tokenizer, made.decoder = splitter, decoder
        write_files(tmp_path / "m" / name, {"tokenizer.json": made.to_str()})
    Catalog(tmp_path / "c.db").ingest(tmp_path / "m", jobs=1)
    with serving(tmp_path / "c.db") as client, tab(browser, client) as page:
        page.goto(split_link(a="bytes", b="words", text="hello, world"), timeout=120_000)
        assert "at the same places as bytes" in page.locator(".remark").inner_text()
        page.goto(split_link(a="bytes", b="words", text="hello, world it's"))
        assert [text.strip() for text in texts_of(page, ".differs code")] == ["'s", "'"]


def test_a_model_from_the_hub_is_split(browser, hub, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("HF_HUB_OFFLINE", "0")
    files = {path.name: path.read_bytes() for path in write_model(tmp_path / "source").iterdir()}
    hub.publish("acme/remote", files)
    Catalog(tmp_path / "c.db").ingest("hf://acme/remote", jobs=1)
    hub.requests.clear()
    with serving(tmp_path / "c.db") as client, tab(browser, client) as page:
        page.goto(split_link(a="acme/remote", text="abba"), timeout=120_000)
        assert texts_of(page, ".piece small") == ["6", "5", "4"]
    assert "tokenizer.json" in hub.fetched()


def test_without_the_extra_the_page_says_how_to_install_it(tmp_path, monkeypatch):
    Catalog(tmp_path / "catalog.db").ingest(write_model(tmp_path / "one"), jobs=1)
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['transformers'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with serving(tmp_path / "catalog.db") as client:
        assert "pip install &#34;.[text]&#34;" in client.get("/split?a=one&text=ab").text
