"""What the chat and format pages answer, read without a browser."""

import html
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from catalog import Catalog
from catalog.ui.web.links import link
from tests.builders import write_model
from tests.ui.web.conftest import serving
from tests.ui.web.models import ODD_NAMES, TURNS
from tests.ui.web.test_pages import text

HELLO = {"role1": "user", "text1": "ab"}
PROMPT = "<s>user↵\nab</s>↵\n<s>assistant↵\n"
RUNAWAYS = {
    "loop": "{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}",
    "recursion": "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
    "string": "{{ 'x' * 10**12 }}",
    "output": "{% for i in range(99999) %}{{ 'x' * 100000 }}{% endfor %}",
}


def prompts(response):
    found = re.findall(r'<pre class="prompt">(.*?)</pre>', response.text, re.DOTALL)
    return [html.unescape(re.sub(r"<[^>]+>", "", each)) for each in found]


def ask(site, **query):
    return site.get(link("/chat", **HELLO | query))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, PROMPT),
        ({"no_generation_prompt": "on"}, "<s>user↵\nab</s>↵\n"),
        ({"text1": "a\r\nb "}, PROMPT.replace("ab", "a↵\nb ")),
        ({"text1": " a\t↵"}, PROMPT.replace("ab", "·a→\\u21b5")),
        ({"json": '[{"role": "user",\r\n"content": "a\\r"}]'}, PROMPT.replace("ab", "a\\r")),
        ({"a": "named", "text10": "last", "text9": "not"}, ":last"),
        ({"a": "named", "variables": '{"mood": false}'}, "False:ab"),
        ({"a": "named", "tools": '[{"b": 1, "a": "<é>"}]'}, '[{"b": 1, "a": "<é>"}]'),
        ({"a": "named", "template": "rag "}, "rag"),
    ],
)
def test_the_form_decides_the_prompt(chat_site, query, expected):
    assert prompts(ask(chat_site, **{"a": "team/base"} | query)) == [expected]


def test_a_box_of_variables_wins_over_the_request(chat_site):
    request = {"messages": [{"role": "user", "content": "x"}], "chat_template_kwargs": {"mood": 1}}
    query = {"a": "named", "json": json.dumps(request)}
    assert prompts(ask(chat_site, **query)) == ["1:x"]
    assert prompts(ask(chat_site, **query, variables='{"mood": 2}')) == ["2:x"]


@pytest.mark.parametrize(
    ("query", "summary"),
    [
        ({"a": "team/*"}, "2 prompts for 3 models 2 models with no prompt"),
        ({"a": "team/", "b": "team/base"}, "2 prompts for 3 models"),
        ({"a": "prod", "c": "prod@{1}"}, "2 prompts for 2 models"),
        ({"a": "alike/*", "b": "prod@{1}"}, "2 prompts for 206 models"),
        ({"a": "team/plain"}, "No model gives a prompt"),
        ({"a": "team/base", "template": "rag"}, "no chat template named rag"),
        *(({"a": name}, "1 prompt for 1 model") for name in ODD_NAMES),
    ],
)
def test_models_are_picked_by_name_glob_or_version(chat_site, query, summary):
    assert summary in text(chat_site.get(link("/chat", **query)))


@pytest.mark.parametrize(
    ("query", "status", "message"),
    [
        ({"json": "[{"}, 400, "The whole request cannot be used: line 1, column 3"),
        ({"json": "[]"}, 400, "it has no message"),
        ({"json": "[" * 9000}, 400, "The whole request cannot be used"),
        ({"tools": "[\n{,"}, 400, "The tools are not valid JSON at line 2, column 2"),
        ({"tools": "{}"}, 400, "The tools must be a list of objects"),
        ({"tools": "[" * 9000}, 400, "The tools are "),
        ({"variables": "[1]"}, 400, "The variables must be an object"),
        ({"variables": "9" * 9000}, 400, "too many digits"),
        ({"variables": '{"messages": 1}'}, 400, "messages is not a variable"),
        ({"variables": '{"x": "\\ud800"}'}, 400, "half of a surrogate pair"),
        ({"text2": "a" * 20_000}, 400, "takes 20,000 characters"),
        ({"a": "team/bsae"}, 404, "Did you mean team/base"),
        ({"a": "team/base@{4}"}, 404, "has no earlier version"),
        ({"a": "nobody/*"}, 404, "No model"),
        ({"format": "nothing"}, 404, "No model has the format"),
        ({"a": "prod", "prompt": "2"}, 400, "There is no prompt 2"),
        ({"a": "prod", "page": "x"}, 400, "A page is a whole number"),
    ],
)
def test_a_mistake_is_explained_above_what_was_typed(chat_site, query, status, message):
    answer = ask(chat_site, **query)
    assert (answer.status_code, message in text(answer)) == (status, True)
    assert ">\nab</textarea>" in answer.text
    for key in query.keys() & {"json", "tools", "variables", "text2"}:
        assert f">\n{query[key]}</textarea>" in html.unescape(answer.text)


def test_no_path_is_opened(chat_site, chat_folder):
    write_model(chat_folder / "outside", chat_template="secret")
    (chat_folder / "talk.json").write_text('[{"role": "user", "content": "secret"}]')
    for path in (chat_folder / "outside", "outside", "./outside", "./out*", "outside@{0}"):
        answer = ask(chat_site, a=path)
        assert (answer.status_code, "secret" in answer.text) == (404, False)
    for path in (str(chat_folder / "talk.json"), "talk.json", "-"):
        for typed in (path, json.dumps(path)):
            answer = ask(chat_site, a="team/base", json=typed)
            assert (answer.status_code, "secret" in answer.text) == (400, False)


def test_a_folder_does_not_pass_for_an_earlier_version(chat_folder, tmp_path):
    write_model(tmp_path / "prod@{1}", chat_template="secret")
    with serving(chat_folder / "catalog.db", cwd=tmp_path) as site:
        answer = ask(site, a="prod@{1}")
    assert (answer.status_code, "secret" in answer.text) == (400, False)


def test_a_long_prompt_is_cut_round_its_difference(chat_site):
    answer = ask(chat_site, a="long/")
    assert re.findall("x<mark>(.)</mark>y", answer.text) == ["1", "2"]
    assert [len(each) for each in prompts(answer)] == [30_000, 30_000]
    assert "The first 85,000 characters are left out" in text(answer)
    assert "85,001 more characters" in text(answer)


def test_a_prompt_that_ends_early_is_marked_at_its_end(tmp_path):
    for name in ("a", "ab"):
        write_model(tmp_path / "models" / name, chat_template=name)
    Catalog(tmp_path / "c.db").ingest(tmp_path / "models", jobs=1)
    with serving(tmp_path / "c.db") as site:
        assert re.findall("a<mark.*?>(.*?)</mark>", ask(site).text) == ["end", "b"]


def test_ids_are_for_a_few_models_only(chat_site):
    answer = ask(chat_site, a="own/*", tokens="on")
    assert "ids for up to 8 models, and 14 have a prompt" in text(answer)
    assert len(prompts(answer)) == 12


def test_every_link_leads_somewhere(chat_site):
    starts = ["/chat?a=team/&b=named", "/formats?model=named", "/format?id=unknown"]
    starts += ["/model?name=named", "/model?name=prod@{1}", "/compare?a=prod@{1}&b=prod"]
    pages = (chat_site.get(path).text for path in starts)
    links = {html.unescape(each) for page in pages for each in re.findall('href="(/.*?)"', page)}
    assert [each for each in links if chat_site.get(each).status_code != 200] == []


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/formats", "a fixed set of test conversations"),
        ("/formats?model=team/tuned", "drops system message"),
        ("/formats?model=team/plain", "No chat template is stored"),
        ("/formats?model=nobody", "No model is named"),
        ("/format?id=nothing", "No model has the format 'nothing'"),
        ("/format?id=unknown", "broken default the template"),
        ("/model?name=team/strict", "refuses system message"),
        ("/model?name=named", "for the template rag"),
        ("/model?name=team/base", "2 </s> generation_config.json"),
        ("/model?name=team/tuned", "vllm unknown generation_config.json"),
        ("/catalog/stop_tokens?model=team/base", "generation_config.json"),
        ("/compare?a=team/base&b=team/copy", "the same prompts for all test conversations"),
        ("/compare?a=team/base&b=team/plain", "Only one of the models has this template"),
        (
            "/compare?a=team/base&b=team/strict",
            "team/strict gives No prompt: the template raises an error",
        ),
    ],
)
def test_formats_and_stop_tokens_are_shown(chat_site, path, words):
    assert words in text(chat_site.get(path))


def test_templates_that_run_away_harm_nothing_else(tmp_path):
    for name, template in {**RUNAWAYS, "sound": TURNS}.items():
        write_model(tmp_path / "models" / name, chat_template=template)
    Catalog(tmp_path / "c.db").ingest(tmp_path / "models", jobs=1)
    with serving(tmp_path / "c.db") as site, ThreadPoolExecutor(2) as pool:
        for answer in pool.map(lambda _: ask(site), range(2)):
            assert prompts(answer) == [PROMPT]
            assert "No prompt 4 models" in text(answer)
        assert text(ask(site, prompt="none")).count("the template was stopped") == len(RUNAWAYS)
        for name in RUNAWAYS:
            compared = text(site.get(link("/compare", a="sound", b=name)))
            assert "give different prompts: the template was stopped" in compared
        assert prompts(ask(site, a="sound")) == [PROMPT]
