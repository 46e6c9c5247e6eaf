"""`chat`: each model's prompt for one conversation."""

import json
import shutil
from datetime import date

import pytest

from catalog import SourceError, UsageError
from tests.builders import lfs_pointer, write_files, write_model
from tests.checks.folders import gguf
from tests.queries.chat_models import (
    HELLO,
    NO_SYSTEM,
    PLAIN,
    PLAIN_HELLO,
    WITH_TOOLS,
    says,
    turns,
    write_chat_model,
)

TOOLS = [{"type": "function", "function": {"name": "é<", "parameters": {}}}]
NAMED = [{"name": "default", "template": "plain"}, {"name": "tool_use", "template": "tools"}]
RUNAWAYS = {
    "loop": "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
    "recursion": "{% macro f() %}{{ f() }}{{ f() }}{% endmacro %}{{ f() }}",
    "string": "{% set a = 'a' %}" + "{% set a = a ~ a %}" * 60 + "{{ a | length }}",
    "output": "{% for a in range(99999) %}{{ 'a' * 99999 }}{% endfor %}",
    "nesting": "{% set n = namespace(a=[]) %}"
    "{% for i in range(99999) %}{% set n.a = [n.a, n.a] %}{% endfor %}{{ n.a }}",
}


@pytest.fixture
def ask(catalog, tmp_path):
    """Ingests one model, deletes its files, and returns its answer."""

    def ask(text, conversation=HELLO, settings=None, **options):
        folder = write_chat_model(tmp_path / "model", text, **settings or {})
        catalog.ingest(folder, jobs=1)
        shutil.rmtree(folder)
        [found] = catalog.chat(conversation, **options)
        return found

    return ask


def test_the_catalog_alone_gives_the_prompt_and_names_its_file(ask):
    found = ask(PLAIN)
    assert (found.prompt, found.problem) == (PLAIN_HELLO, None)
    assert (found.template, found.source, found.ids) == ("default", "tokenizer_config.json", None)


def test_the_generation_prompt_can_be_left_out(ask):
    assert ask(PLAIN, generation_prompt=False).prompt == "<|open|>user\nHello<|close|>\n"


def test_a_template_gets_its_model_s_special_tokens(catalog, tmp_path):
    template = "{{ bos_token }}|{{ eos_token }}|{{ sep_token is defined }}|{{ image_token }}"
    write_chat_model(tmp_path / "models/a", template)
    own = {"eos_token": "<|close|>", "extra_special_tokens": {"image_token": "<|open|>"}}
    write_chat_model(tmp_path / "models/b", template, **own)
    catalog.ingest(tmp_path / "models", jobs=1)
    prompts = [found.prompt for found in catalog.chat()]
    assert prompts == ["<s>|</s>|False|", "<s>|<|close|>|False|<|open|>"]


def test_a_token_that_no_file_gives_is_not_guessed(catalog, tmp_path):
    files = {"chat_template.jinja": "{{ bos_token }}Hi", "tokenizer_config.json": lfs_pointer()}
    folder = write_files(write_model(tmp_path / "model"), files)
    [found] = catalog.chat(model=folder)
    assert found.prompt is None and "bos_token" in found.problem
    assert catalog.chat(model=folder, var={"bos_token": "<b>"})[0].prompt == "<b>Hi"


def test_an_unreadable_template_is_not_replaced_by_another(catalog, tmp_path):
    write_files(write_chat_model(tmp_path / "model"), {"chat_template.jinja": lfs_pointer()})
    catalog.ingest(tmp_path / "model", jobs=1)
    for found in (*catalog.chat(), *catalog.chat(model=tmp_path / "model")):
        assert found.prompt is None and "unknown: chat_template.jinja" in found.problem


def test_tools_pick_the_template_for_tools(ask):
    assert ask(NAMED).prompt == "plain"
    assert ask(NAMED, {"messages": HELLO, "tools": TOOLS}).prompt == "tools"
    assert ask(NAMED, {"messages": HELLO, "tools": TOOLS}, template="default").prompt == "plain"


def test_a_template_that_is_not_there_names_those_that_are(ask):
    assert "named rag, only default and tool_use" in ask(NAMED, template="rag").problem
    assert "pick one with --template: tool_use" in ask(NAMED[1:]).problem


def test_variables_come_from_the_request_and_from_the_caller(ask):
    request = {"messages": HELLO, "documents": [{"a": 1}], "chat_template_kwargs": {"x": 1, "y": 2}}
    assert ask("{{ documents }}{{ x }}{{ y }}", request, var={"y": False}).prompt == (
        "[{'a': 1}]1False"
    )


def test_the_date_is_today_s(ask):
    before = date.today()
    assert ask("{{ strftime_now('%Y-%m-%d') }}").prompt in (str(before), str(date.today()))


def test_a_template_s_own_error_is_the_problem(ask):
    found = ask("\n{{ raise_exception('No \x1b[2Jsystem role') }}")
    assert found.prompt is None and "No \\x1b[2Jsystem role" in found.problem


def test_a_gguf_file_has_its_template_and_tokens(catalog, tmp_path):
    write_files(tmp_path / "m", gguf(chat_template="{{ bos_token }}{{ messages[0].content }}"))
    catalog.ingest(tmp_path / "m", jobs=1)
    assert catalog.chat(HELLO)[0].prompt == "<s>Hello"


def test_an_earlier_version_can_stand_beside_the_current_one(catalog, tmp_path):
    for template in "old", "newer":
        catalog.ingest(write_chat_model(tmp_path / "prod", template), jobs=1)
    found = catalog.chat(model=["prod@{1}", "prod"])
    assert {each.model: each.prompt for each in found} == {"prod@{1}": "old", "prod": "newer"}


def test_a_path_needs_no_catalog(catalog, tmp_path):
    assert catalog.chat(HELLO, model=write_chat_model(tmp_path / "m"))[0].prompt == PLAIN_HELLO
    assert not catalog.path.exists()


def test_a_runaway_template_harms_no_other_model(catalog, tmp_path):
    for name, template in {**RUNAWAYS, "sound": PLAIN}.items():
        write_chat_model(tmp_path / "models" / name, template)
    assert catalog.ingest(tmp_path / "models", jobs=1).added == len(RUNAWAYS) + 1
    found = {each.model: each for each in catalog.chat(HELLO)}
    assert found.pop("sound").prompt == PLAIN_HELLO
    assert all(each.prompt is None and each.problem for each in found.values())
    assert {name for name in RUNAWAYS if catalog.show(name).chat_templates[0].format} == set()


@pytest.mark.parametrize(
    "template",
    [PLAIN, WITH_TOOLS, turns("{{ m.content }}|{{ m.thinking }}|{{ m.keys() | list }}")],
    ids=["plain", "tools", "keys"],
)
@pytest.mark.parametrize(
    "messages",
    [
        [says("system", " é\r\n"), says("user", "<s>\0"), says("assistant", "🪺")],
        [says("user", [{"type": "image"}, {"type": "text", "text": "a"}])],
        [*HELLO, says("assistant", None, tool_calls=TOOLS, name=None), says("tool", "1")],
        [*HELLO, says("assistant", "So.", reasoning="Hm.")],
    ],
    ids=["text", "parts", "nulls", "reasoning"],
)
def test_the_prompt_is_that_of_apply_chat_template(catalog, tmp_path, template, messages):
    transformers = pytest.importorskip("transformers", minversion="5")
    folder = write_chat_model(tmp_path / "model", template)
    right = transformers.AutoTokenizer.from_pretrained(folder).apply_chat_template(
        messages, TOOLS, add_generation_prompt=True, tokenize=False
    )
    assert catalog.chat({"messages": messages, "tools": TOOLS}, model=folder)[0].prompt == right


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_file_may_be_in_any_encoding_of_json(ask, tmp_path, encoding):
    text = json.dumps([says("user", "é")], ensure_ascii=False, indent=1).replace("\n", "\r\n")
    (file := tmp_path / "chat.json").write_bytes(text.encode(encoding))
    assert ask("{{ messages[0].content }}", file).prompt == "é"


def test_a_pasted_file_gives_the_clean_file_s_prompt(ask, tmp_path):
    pasted = '```json\n// From a chat.\n[{"role": "user", "content": "Hello",},]\n```\n'
    (file := tmp_path / "chat.json").write_text(pasted)
    assert ask(PLAIN, file).prompt == PLAIN_HELLO


def test_a_request_can_ask_for_no_generation_prompt(ask):
    request = {"messages": HELLO, "add_generation_prompt": False}
    assert ask(PLAIN, request, var={"x": 1}).prompt == "<|open|>user\nHello<|close|>\n"


@pytest.mark.parametrize("by_path", [False, True])
def test_what_a_jinja_file_has_beside_its_template_is_not_hidden(catalog, tmp_path, by_path):
    saved = {"marked": "\ufeff" + PLAIN, "fenced": f"```jinja\n{PLAIN}\n```\n", "crlf": "a\r\nb"}
    for name, text in saved.items():
        write_files(write_chat_model(tmp_path / "models" / name), {"chat_template.jinja": text})
    catalog.ingest(tmp_path / "models", jobs=1)
    crlf, fenced, marked = catalog.chat(HELLO, model=tmp_path / "models" if by_path else ())
    assert (crlf.prompt, crlf.note) == ("a\nb", None)
    assert fenced.prompt is None and "Markdown fence" in fenced.problem
    assert marked.prompt == "\ufeff" + PLAIN_HELLO and "byte order mark" in marked.note


def test_a_note_says_what_form_the_template_needs(ask, tokcat):
    reads_parts = turns("{% for p in m.content %}{{ p.text }}{% endfor %}")
    assert "only as parts" in ask(reads_parts).note
    assert "Note: the template reads content only as parts" in tokcat("chat").stdout
    assert ask(reads_parts, [says("user", [{"type": "text", "text": "a"}])]).note is None
    adds = turns(
        "{{ m.content }}{% for c in m.tool_calls %}{{ '' + c.function.arguments }}{% endfor %}"
    )
    calls = [says("assistant", "", tool_calls=[{"function": {"arguments": {}}}])]
    assert "JSON string" in ask(adds, calls).note
    assert "Note that the template" in tokcat("chat", "-", input=json.dumps(calls)).stdout
    assert "arguments are a JSON string" in tokcat("templates").stdout


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "is empty"),
        (b'{"messages": [{"role": "user"}], "continue_final_message": true}', "not supported"),
        (b"[]", "no message"),
        (b'[{"role" "user"}]', "colon is missing"),
        (b'{"messages": []}\n{"messages": []}', "line 2, column 1: a second JSON document"),
        (b'{"conversations": []}', "no list of messages"),
        (b'["Hello"]', "message 1 is the text"),
        (b'[{"from": "human"}]', 'message 1 has no "role"'),
        (b'{"messages": [{"role": "user"}], "tools": "[]"}', '"tools" must be a list'),
        (b'[{"role": "\xe9"}]', "UTF-8"),
        (b'[{"role": "\\ud800"}]', "surrogate"),
        (b"[" * 100_000, "nested"),
        (b" " * 10_000_001, "limit of 10 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(examples, tmp_path, content, cause):
    (file := tmp_path / "chat.json").write_bytes(content)
    with pytest.raises(SourceError, match=rf"chat\.json: .*{cause}"):
        examples.chat(file)


@pytest.mark.parametrize(
    "arguments",
    [{"conversation": [says("user", object())]}, {"var": {"messages": []}}, {"var": {"a": {1}}}],
)
def test_python_values_must_be_plain_data(examples, arguments):
    with pytest.raises(UsageError, match="cannot be used"):
        examples.chat(**arguments)


def test_the_command_groups_models_and_marks_the_difference(catalog, tokcat, tmp_path):
    for name, template in {"a": PLAIN, "b": PLAIN, "c": NO_SYSTEM}.items():
        write_chat_model(tmp_path / "models" / name, template)
    write_model(tmp_path / "models/base")
    catalog.ingest(tmp_path / "models", jobs=1)
    messages = [says("system", " [bold]\x1b\t·  x y "), *HELLO]
    result = tokcat("chat", "-", input=json.dumps(messages))
    assert result.exit_code == 0
    assert "Prompt 1 of 2, for 2 models\n  a, b\n" in result.stdout
    assert "    ·[bold]\\x1b→\\xb7··x y <|close|>↵\n" in result.stdout
    assert "    <|open|>user↵\n            ^ differs from prompt 1 here\n" in result.stdout
    assert "it has no chat template\n  Models: base\n" in result.stdout
    assert tokcat("chat", "--model", "base").exit_code == 1


def test_the_mark_follows_a_line_that_is_wrapped(catalog, tokcat, tmp_path):
    for name in "ab":
        write_chat_model(tmp_path / "models" / name, "鷺" * 70 + name)
    catalog.ingest(tmp_path / "models", jobs=1)
    line, caret = tokcat("chat").stdout.splitlines()[-4:-2]
    assert line.endswith("鷺b") and caret.index("^") == len(line) - 1 + line.count("鷺")


@pytest.mark.parametrize(
    "value, seen", [("false", "False"), ("False", "False"), ("low", "'low'"), ('"1"', "'1'")]
)
def test_a_variable_on_the_command_line_is_json_or_text(tokcat, tmp_path, value, seen):
    folder = write_chat_model(tmp_path / "model", "{{ [x] }}")
    result = tokcat("chat", "--model", folder, "--var", f"x={value}", "--format", "json")
    assert json.loads(result.stdout)[0]["prompt"] == f"[{seen}]"
    assert tokcat("chat", "--model", folder, "--var", value).exit_code == 2
