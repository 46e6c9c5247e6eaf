from urllib.parse import quote

import pytest

from catalog import Catalog
from tests.ingest.names.helpers import model
from tests.ui.web.conftest import follow, serving, tab


def test_a_models_page_leads_to_its_past(tmp_path):
    for pad_id in 0, 2:
        Catalog(tmp_path / "c.db").ingest(model(tmp_path / "prod", pad_id, **{f"<b>{pad_id}": 1}))
    with serving(tmp_path / "c.db") as site:
        page = site.get("/model", params={"name": "prod"}).text
        assert "pad id 0 → 2" in page and "&lt;b&gt;2" in page and quote("prod@{1}") in page
        past = site.get("/model", params={"name": "prod@{1}"})
        assert past.status_code == 200 and "an earlier version" in past.text
        assert site.get("/tokens", params={"model": "prod@{1}"}).status_code == 200
        assert "the same tokens" in site.get("/compare", params={"a": "prod@{1}", "b": "prod"}).text


@pytest.fixture(scope="module")
def thrice(tmp_path_factory):
    """A server of a model that has had three pad ids."""
    root = tmp_path_factory.mktemp("thrice")
    for pad_id in 0, 1, 2:
        Catalog(root / "c.db").ingest(model(root / "prod", pad_id, **{"x" * (pad_id + 1): 1}))
    with serving(root / "c.db") as site:
        yield site


@pytest.mark.parametrize(
    ("change", "versions"),
    [("pad id 0 → 1", ["prod@{2}", "prod@{1}"]), ("pad id 1 → 2", ["prod@{1}", "prod"])],
)
def test_a_change_leads_to_the_versions_before_and_after_it(browser, thrice, change, versions):
    with tab(browser, thrice) as page:
        page.goto("/model?name=prod")
        follow(page, page.locator("#history tr", has_text=change).get_by_text("see this change"))
        assert page.locator("#maps h2").all_inner_texts() == versions
        assert page.get_by_role("link", name="Split a text").count() == 0


def test_an_earlier_version_leads_on_from_the_split_page(browser, thrice):
    with tab(browser, thrice) as page:
        page.goto("/split?a=prod@{1}&b=prod&text=a%0Ab&engine=tokenizers", timeout=120_000)
        assert "not its files" in page.locator(".earlier").inner_text()
        assert page.locator(".split h2 a").all_inner_texts() == ["prod"]
        follow(page, page.get_by_role("link", name="Split with today's prod"))
        assert page.get_by_label("Model 1").input_value() == "prod"
        assert page.get_by_label("Text").input_value() == "a\nb"
