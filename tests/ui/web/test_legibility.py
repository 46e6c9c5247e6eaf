"""In Chromium: every page can be read and pressed, in light and dark, wide and on a phone."""

from pathlib import Path

import pytest

from catalog.ui.web.pages import ROUTES

AUDIT = (Path(__file__).parent / "audit.js").read_text()
PAGES = [
    "/",
    "/search?q=w2&page=9",
    "/search?q=+hello",
    "/models",
    "/models?unknown=tokens",
    "/model?name=hostile",
    "/model?name=bare",
    "/model?name=sieve",
    "/model?name=acme",
    "/tokens?model=hostile",
    "/shared",
    "/shared?id=3",
    "/shared?others=unknown",
    "/families",
    "/family?vocabulary=x",
    "/compare?a=acme/base",
    "/compare?a=acme/base&b=hostile",
    "/diff?a=acme/base&b=hostile",
    "/split?a=acme/base&b=acme/chat&text=ab<tool>abba&engine=tokenizers",
    "/chat",
    "/formats",
    "/format?id=unknown",
    "/findings",
    "/rules",
    "/rule?name=id-out-of-range",
    "/catalog",
    "/catalog?sql=x",
    "/catalog?sql=select+'a',+1,+null+--+note",
    "/catalog/findings?severity=error",
    "/catalog/tokens?model=sieve&_facet=added",
    "/catalog/models?name=nobody",
]


def test_no_page_is_left_out():
    assert set(ROUTES) <= {path.partition("?")[0] for path in PAGES}


@pytest.mark.parametrize("path", PAGES)
def test_text_has_contrast_and_targets_have_room(page, path):
    page.goto(path, timeout=120_000)
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 720})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(AUDIT) == [], (width, scheme)


def test_the_audit_sees_faint_text_and_a_small_link(page):
    page.set_content('<p style="color: #888">faint</p><a href="/">small</a>')
    assert [fault.split()[0] for fault in page.evaluate(AUDIT)] == ["contrast", "size"]


@pytest.mark.parametrize("path", ["/findings", "/catalog/findings", "/catalog/files"])
def test_a_long_name_pushes_nothing_out_of_a_wide_window(crowd_page, path):
    crowd_page.set_viewport_size({"width": 1280, "height": 720})
    crowd_page.goto(path)
    assert "checkpoint_checkpoint" in crowd_page.locator("body").inner_text()
    edges = crowd_page.eval_on_selector_all(
        "td, .finding p", "all => all.map(e => e.getBoundingClientRect().right)"
    )
    assert max(edges) <= 1280
