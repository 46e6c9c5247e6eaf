"""What the pages answer, read without a browser."""

import asyncio
import html
import re
from pathlib import Path

import httpx
import pytest

from catalog import Catalog
from catalog.ui.web import app, database, downloads
from catalog.ui.web.pages import ROUTES
from tests.builders import WORDS, write_files, write_model
from tests.ui.web.conftest import serving


def text(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def test_the_manual_lists_every_route():
    manual = (Path(__file__).parents[3] / "docs" / "browser.md").read_text()
    assert set(ROUTES) <= set(re.findall(r"^\| `(/\w*)", manual, re.MULTILINE))


def test_every_link_leads_somewhere(site):
    starts = ["/", "/search", "/model?name=acme/chat", "/compare?a=acme/base", "/catalog"]
    starts += ["/findings", "/search?q=+hello&model=a"]
    starts += ["/shared", "/families", "/compare?a=acme/base&b=hostile", "/model?name=bare"]
    links = {link for path in starts for link in re.findall('href="(/.*?)"', site.get(path).text)}
    assert len(links) > 40
    assert [link for link in links if site.get(html.unescape(link)).status_code != 200] == []


@pytest.mark.parametrize(
    ("q", "match", "found"),
    [
        ("shuffl", "contains", "1 model model class vocabulary size pad eos acme/shuffled"),
        ("tool", "contains", "1 token model id token flags acme/chat 9 <tool> added special"),
        ("tool", "exact", "No token matches"),
        (" hello", "decoded", "acme/base 7 Ġhello"),
        ("250,001", "id", "1 token model id token decodes to flags large 250001 <late>"),
        ("w2", "contains", "1–100 of"),
        ("\0", "contains", 'hostile 13 "a\\x00b\\n"'),
    ],
)
def test_search(site, q, match, found):
    response = site.get("/search", params={"q": q, "match": match})
    assert found in text(response)
    assert response.text.count("<tr>") < 125


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/model?name=acme/chta", 404, "Did you mean acme/chat"),
        ("/model?name=acme", 404, "acme/base acme/chat acme/shuffled acme/wider"),
        ("/model?name=%FF%00", 404, "No model is named"),
        ("/model", 404, "Which model?"),
        ("/compare?a=acme/base&b=nobody", 404, "No model is named 'nobody'"),
        ("/search?q=x&match=id", 400, "An id is a whole number"),
        (f"/search?q={'9' * 30}&match=id", 400, "id cannot be"),
        ("/search?q=x&match=fuzzy", 400, "Choose from contains"),
        ("/models?page=0", 400, "page cannot be 0"),
        ("/tokens?model=bare&from=x", 400, "An id is a whole number"),
        ("/shared?role=pda", 400, "No model has a role 'pda'"),
        ("/family?vocabulary=x", 404, "No model has the vocabulary"),
        ("/findings?severity=x", 400, "Choose from error"),
        ("/findings?rule=x", 400, "There is no rule 'x'"),
        ("/models?unknown=x", 400, "Choose from tokens"),
        ("/compare?a=bare&use=x", 400, "Choose from data"),
        ("/rule?name=x", 400, "There is no rule 'x'"),
        ("/diff?a=bare&b=bare&part=x", 400, "Choose from added"),
        ("/catalog.csv", 400, "Give a query"),
        ("/catalog.csv?sql=select+nothing_at_all", 400, "no such column: nothing_at_all"),
        ("/catalog/nowhere.csv", 404, "There is no such page"),
        ("/catalog/models?_next=x", 400, "_next is a whole number"),
        ("/catalog/models.csv?_next=x", 400, "_next is a whole number"),
        ("/catalog/models.json?_next=x", 400, "_next is a whole number"),
        (f"/catalog/models?_next={'9' * 30}", 400, "cannot be used"),
        ("/catalog/models?name__in=[", 400, "cannot be used"),
        ("/catalog?sql=select+1&_timelimit=x", 400, "_timelimit is a whole number"),
        ("/nowhere", 404, "There is no such page"),
        ("/catalog?sql=select+nothing_at_all", 400, "no such column: nothing_at_all"),
        ("/catalog/tokens?_sort=id", 400, "Cannot sort"),
        ("/catalog/tokens?_size=x", 400, "_size must be"),
    ],
)
def test_a_mistake_is_explained(site, path, status, message):
    response = site.get(path)
    assert response.status_code == status
    assert message in text(response)


def test_a_name_is_never_taken_for_a_path(site, site_folder):
    outside = write_model(site_folder / "outside", added=["<secret>"])
    for path in (str(outside), "outside", "./outside", f"../{site_folder.name}/outside"):
        for query in ({"a": path}, {"a": path, "b": "acme/base"}, {"a": "acme/base", "b": path}):
            assert site.get("/compare", params=query).status_code == 404
        assert site.get("/model", params={"name": path}).status_code == 404

    # On the command line this folder would win over a part of a name.
    write_model(site_folder / "chat", added=["<secret>"])
    answer = text(site.get("/compare?a=acme/base&b=chat"))
    assert "<tool>" in answer
    assert "<secret>" not in answer


def test_a_model_that_little_is_known_of_has_its_pages(site):
    assert "No id is known" in text(site.get("/model?name=no-ids"))
    assert "The size of the embedding is unknown" in text(site.get("/model?name=bare"))
    assert "has tokenized? Find other models unknown" in text(site.get("/compare?a=bare&b=no-ids"))


def test_datasette_shows_the_views_and_no_table(site):
    index = site.get("/catalog.json").json()
    assert index["tables"] == []
    assert {view["name"] for view in index["views"]} == {c.view for c in Catalog().schema()}
    assert site.get("/catalog/token_entry").status_code == 404


def test_datasette_filters_and_facets(site):
    answer = site.get("/catalog/tokens.json?model=acme/chat&_facet=added").json()
    assert answer["filtered_table_rows_count"] == 10
    facet = answer["facet_results"]["added"]["results"]
    assert {each["value"]: each["count"] for each in facet} == {0: 5, 1: 5}


def test_a_view_too_large_to_count_or_facet_still_gives_its_rows(site, site_folder, monkeypatch):
    monkeypatch.setattr(database, "_COUNT_MILLISECONDS", 1)
    monkeypatch.setitem(app._SETTINGS, "facet_time_limit_ms", 1)

    async def ask(served):
        transport = httpx.ASGITransport(served)
        async with httpx.AsyncClient(transport=transport, base_url="http://shared") as client:
            paths = ("tokens.json?_size=100", "tokens?_facet=special")
            return [await client.get(f"/catalog/{path}") for path in paths]

    with app.application(Catalog(next(site_folder.glob("*.db"))), None) as served:
        rows, page = asyncio.run(ask(served))
    assert (len(rows.json()["rows"]), rows.json()["filtered_table_rows_count"]) == (100, None)
    assert (page.status_code, "These facets timed out: special" in text(page)) == (200, True)


def test_a_csv_is_whole_unless_a_size_is_asked_for(crowd):
    def lines(path):
        return crowd.get(path).raise_for_status().text.splitlines()

    view = "/catalog/tokens.csv?model=wordy&_col=id"
    assert sorted(map(int, lines(f"{view}&_header=off"))) == list(range(1509))
    assert lines(f"{view}&_size=2&_next=3") == ["id", *lines(view)[4:6]]
    assert len(lines("/catalog.csv?sql=select+id+from+tokens+where+model=:m&m=wordy")) == 1510
    assert "tokens.csv" in crowd.get(f"{view}&_dl=on").headers["content-disposition"]


def test_a_csv_is_guarded_against_formulas_unless_raw_is_asked_for(crowd):
    query = "/catalog.csv?sql=select+'%3D1%2B1'+as+'@a'"
    assert crowd.get(query).text.split() == ["'@a", "'=1+1"]
    assert crowd.get(f"{query}&_raw=on").text.split() == ["@a", "=1+1"]
    assert crowd.get("/catalog/models.csv?_raw=on").status_code == 200


@pytest.mark.parametrize(
    "path", ["/catalog/token~73.csv", "/catalo~67.csv?sql=select+1", "/catalog/model/1.csv"]
)
def test_no_address_reaches_the_unguarded_csv_of_datasette(crowd, path):
    assert crowd.get(path).status_code == 404


def test_json_is_whole_in_any_shape_unless_a_size_is_asked_for(crowd):
    view = "/catalog/tokens.json?model=wordy&_col=id"
    assert sorted(row["id"] for row in crowd.get(f"{view}&_shape=array").json()) == [*range(1509)]
    assert len(crowd.get(f"{view}&_shape=array&_nl=on&_next=9").text.splitlines()) == 1500
    some = crowd.get(f"{view}&_size=2").json()
    assert (len(some["rows"]), some["next"]) == (2, "2")


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_a_download_that_cannot_be_whole_is_refused(site_folder, monkeypatch, kind):
    monkeypatch.setattr(downloads, "_MOST_BYTES", 1000)

    async def ask(served):
        transport = httpx.ASGITransport(served)
        async with httpx.AsyncClient(transport=transport, base_url="http://shared") as client:
            return await client.get(f"/catalog/tokens.{kind}")

    with app.application(Catalog(next(site_folder.glob("*.db"))), None) as served:
        answer = asyncio.run(ask(served))
    assert (answer.status_code, "tokcat export" in answer.text) == (400, True)


def test_a_page_past_the_end_is_the_last(crowd):
    assert "101–105 of 105" in text(crowd.get("/models?q=twin&page=7"))


def test_a_rule_about_a_base_has_its_findings(catalog, tmp_path):
    write_model(tmp_path / "models/base")
    adapter = write_model(tmp_path / "models/tuned", words=WORDS[::-1])
    write_files(adapter, {"adapter_config.json": {"base_model_name_or_path": "base"}})
    catalog.ingest(tmp_path / "models", jobs=1)
    with serving(catalog.path) as client:
        assert "1 finding error tuned" in text(client.get("/rule?name=base-ids-moved"))


def test_a_runaway_query_is_stopped(site):
    endless = "with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) from n"
    answer = site.get("/catalog.json", params={"sql": endless, "_timelimit": 20})
    assert answer.status_code == 400
    assert "ran out of time" in answer.json()["error"]


def test_shared_takes_every_role_and_lists_whom_it_counts(tmp_path):
    for name, token in {"one": "a", "two": "a", "own": "b", "bare": None}.items():
        write_model(tmp_path / "m" / name, sep_token=token, image_token=token)
    write_files(tmp_path / "m/lost", {"tokenizer_config.json": {"sep_token": "<sep>"}})
    Catalog(tmp_path / "c.db").ingest(tmp_path / "m", jobs=1)
    with serving(tmp_path / "c.db") as site:
        for role in ("sep", "sep_token", "image"):
            page = site.get(f"/shared?role={role}")
            assert "1 group" in text(page) and f"<option selected>{role}<" in page.text
        for kind, name in {"alone": "own", "none": "bare", "unknown": "lost"}.items():
            page = site.get(f"/shared?role=sep&others={kind}")
            assert re.findall(r'href="/model\?name=(\w+)"', page.text) == [name]
