from urllib.parse import quote

from catalog import Catalog
from tests.ingest.names.helpers import model
from tests.ui.web.conftest import serving


def test_a_models_page_leads_to_its_past(tmp_path):
    for pad_id in 0, 2:
        Catalog(tmp_path / "c.db").ingest(model(tmp_path / "prod", pad_id, **{f"<b>{pad_id}": 1}))
    with serving(tmp_path / "c.db") as site:
        page = site.get("/model", params={"name": "prod"}).text
        assert "pad id 0 → 2" in page and "&lt;b&gt;2" in page and quote("prod@{1}") in page
        past = site.get("/model", params={"name": "prod@{1}"})
        assert past.status_code == 200 and "an earlier version" in past.text
        assert site.get("/tokens", params={"model": "prod@{1}"}).status_code == 200
        assert "Same tokens" in site.get("/compare", params={"a": "prod@{1}", "b": "prod"}).text
