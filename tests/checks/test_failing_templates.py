"""Templates that give no prompt: they raise, run away, or cannot be rendered here."""

import pytest

from catalog.core.limits import CHAT_TEMPLATE_BYTES
from tests.checks.chats import RUNS_AWAY, UNSUPPORTED, each_message, named, turns, when
from tests.checks.clauses import assert_severity, clauses
from tests.checks.folders import ABSENT, CUSTOM_CODE, TEMPLATE, chat_model, gguf, write_folder


def refusing(test, message="Not so."):
    return when(test, f"{{{{ raise_exception('{message}') }}}}")


SLIP = turns("{{ m.body.strip() }}")
NEEDS_TOOLS = "{% for tool in tools %}{{ tool | tojson }}{% endfor %}" + TEMPLATE
NEEDS_DOCUMENTS = "{% for each in documents %}{{ each.text }}{% endfor %}" + TEMPLATE
ALTERNATES = "(m.role == 'user') != (loop.index0 % 2 == {})"
NEEDS_MORE = {
    "own_variable": refusing("policy is not defined") + TEMPLATE,
    "own_variable_unguarded": "{{ 'Policy: ' + policy }}" + TEMPLATE,
    "own_key": each_message(refusing("not m.dialect")) + TEMPLATE,
    "own_role": refusing("messages[0].role != 'query'") + TEMPLATE,
    "audio": refusing("messages[0].content[0].type != 'audio'") + TEMPLATE,
    "says_audio": refusing("messages | length < 9", "Give some audio.") + TEMPLATE,
    "image": "{{ messages[0].content[1].text.strip() }}",
    "tools_on_purpose": refusing("not tools") + TEMPLATE,
    "answer_to_judge": refusing("messages[-1].role != 'assistant'") + TEMPLATE,
}


@clauses(
    undefined_key=(chat_model(SLIP), "error"),
    jinja_file=(chat_model(ABSENT, files={"chat_template.jinja": SLIP}), "error"),
    gguf=(gguf(chat_template=SLIP), "error"),
    unknown_filter=(chat_model(turns("{{ m.content | tidy }}")), "error"),
    misspelt_variable=(chat_model("{{ mesages[0].content + 'a' }}" + TEMPLATE), "error"),
    absent_token=(
        chat_model("{{ bos_token + 'a' }}" + TEMPLATE, settings={"bos_token": None}),
        "error",
    ),
    in_generation_prompt=(
        chat_model(turns(prompt=when("add_generation_prompt", "{{ 1 + 'a' }}"))),
        "error",
    ),
    always_refuses=(chat_model(refusing("true") + TEMPLATE), "error"),
    order_inverted=(chat_model(each_message(refusing(ALTERNATES.format(1))) + TEMPLATE), "warning"),
    wrong_role=(chat_model(each_message(refusing("m.role != 'human'")) + TEMPLATE), "error"),
    misspelt_key=(chat_model(each_message(refusing("not m.rol")) + TEMPLATE), "error"),
    optional_variable_is_no_excuse=(
        chat_model("{{ persona }}" + refusing("true") + TEMPLATE),
        "error",
    ),
    tools_by_mistake=(chat_model(NEEDS_TOOLS), "error"),
    tool_template=(chat_model(named(default=TEMPLATE, tool_use=SLIP)), "error"),
    only_for_answers=(
        chat_model(each_message(when("m.role == 'assistant'", "{{ m.a.b }}")) + TEMPLATE),
        "warning",
    ),
    keeps_the_order=(chat_model(each_message(refusing(ALTERNATES.format(0))) + TEMPLATE), None),
    wants_a_system_message=(chat_model(refusing("messages[0].role != 'system'") + TEMPLATE), None),
    one_turn_only=(chat_model(refusing("messages | length > 1") + TEMPLATE), None),
    reads_only_parts=(chat_model(turns("{{ m.content[0].text.strip() }}")), None),
    tool_template_gets_tools=(chat_model(named(default=TEMPLATE, tool_use=NEEDS_TOOLS)), None),
    named_for_documents=(chat_model(named(default=TEMPLATE, rag=NEEDS_DOCUMENTS)), None),
    token_of_custom_code=(
        chat_model("{{ own_token + 'a' }}" + TEMPLATE, settings=CUSTOM_CODE),
        None,
    ),
    syntax_error=(chat_model("{% for %}"), None),
)
def test_template_raises(findings, files, severity):
    assert_severity(findings(files, "template-raises"), severity)


@pytest.mark.parametrize("template", NEEDS_MORE.values(), ids=list(NEEDS_MORE))
def test_a_template_that_needs_other_inputs_is_not_broken(findings, template):
    [found] = findings(chat_model(template))
    assert (found.rule, found.severity) == ("not-checked", "info")


def test_a_template_that_always_raises_gets_one_finding_with_its_line(findings):
    text = "<|one|>\n" + SLIP
    [found] = findings(chat_model(ABSENT, stop=2, files={"chat_template.jinja": text}))
    assert found.rule == "template-raises" and "chat_template.jinja" in found.message
    assert "at line 3" in found.message


def test_the_token_that_a_template_lacks_is_named(findings):
    files = chat_model("{{ bos_token + 'a' }}" + TEMPLATE, settings={"bos_token": None})
    assert "uses bos_token" in findings(files, "template-raises")[0].message


@clauses(
    loops=(chat_model(RUNS_AWAY), "warning"),
    only_with_tools=(chat_model(when("tools", RUNS_AWAY) + TEMPLATE), "warning"),
    named=(chat_model(named(default=TEMPLATE, tool_use=RUNS_AWAY)), "warning"),
    gguf=(gguf(chat_template=RUNS_AWAY), "warning"),
    long_loop=(chat_model("{% for a in range(999) %}{% endfor %}" + TEMPLATE), None),
    never_reached=(chat_model(when("false", RUNS_AWAY) + TEMPLATE), None),
)
def test_template_runs_away(findings, files, severity):
    assert_severity(findings(files, "template-runs-away"), severity)


def test_a_template_that_runs_away_gets_one_finding_with_the_limit(findings):
    [found] = findings(chat_model("<|one|>" + RUNS_AWAY + TEMPLATE, stop=2))
    assert found.rule == "template-runs-away" and "too many steps" in found.message


@clauses(
    name_of_a_format=(chat_model("chatml"), "warning"),
    other_keys=(chat_model(turns("{{ m.value }}")), "warning"),
    upper_case=(chat_model(turns("{{ m.content | upper }}")), None),
    other_roles=(chat_model(each_message(when("m.role == 'query'", "{{ m.content }}"))), None),
)
def test_user_message_dropped(findings, files, severity):
    assert_severity(findings(files, "user-message-dropped"), severity)


@clauses(
    unsupported=(chat_model(UNSUPPORTED + TEMPLATE), "info"),
    unsupported_with_tools=(chat_model(when("tools", UNSUPPORTED) + TEMPLATE), "info"),
    other_roles=(chat_model(each_message(when("m.role == 'query'", "{{ m.content }}"))), "info"),
    syntax_error_in_gguf=(gguf(chat_template="{% for m in %}"), "info"),
    sound_gguf=(gguf(chat_template=TEMPLATE), None),
    syntax_error=(chat_model("{% for m in %}"), None),
    runs_away=(chat_model(RUNS_AWAY), None),
)
def test_a_template_that_was_not_checked(findings, files, severity):
    assert_severity(findings(files, "not-checked"), severity)


@pytest.mark.parametrize("template", [UNSUPPORTED, RUNS_AWAY, SLIP, "{% for %}"])
def test_selecting_a_rule_shows_where_it_could_not_look(catalog, tmp_path, template):
    folder = write_folder(tmp_path, chat_model(template))
    for rule in ("stop-token-missing", "system-message-dropped"):
        assert [found.rule for found in catalog.check(folder, select=rule)] == ["not-checked"]
    assert not catalog.check(folder, select="stop-token-missing", ignore="not-checked")
    assert not catalog.check(folder, select="pad-is-eos")


HOSTILE = {
    "syntax error": "{% for m in %}<|one|>",
    "deep blocks": "{% if x %}" * 3000 + "{% endif %}" * 3000,
    "deep brackets": "{{ " + "(" * 3000 + "1" + ")" * 3000 + " }}",
    "long sum": "{{ " + " + ".join(["x"] * 3000) + " }}",
    "huge": "{{ x }}" * 100_000,
    "huge number": "{{ " + "9" * 5000 + " }}",
    "endless if rendered": "{% for i in range(10**12) %}{{ 'a' * 10**12 }}{% endfor %}",
    "many branches": each_message("{% if x %}a{% else %}b{% endif %}" * 200),
    "doubling variable": "{% set a = 'a' %}" + "{% set a = a ~ a %}" * 200 + "{{ a }}",
    "doubling macros": "".join(
        f"{{% macro m{n}() %}}{{{{ m{n + 1}() ~ m{n + 1}() }}}}{{% endmacro %}}" for n in range(40)
    )
    + "{{ m0() }}",
    "nested lookups": "{% set a = {} %}{{ " + "a[" * 40 + "1" + "]" * 40 + " }}",
    "nested dicts": "{% set a = " + "{'k': " * 40 + "1" + "}" * 40 + " %}{{ a }}",
    "recursive macro": "{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}",
}


ABOUT_THE_TEMPLATE = {
    *("template-syntax-error", "template-raises", "template-runs-away"),
    *("user-message-dropped", "not-checked"),
}


@pytest.mark.parametrize("template", HOSTILE.values(), ids=list(HOSTILE))
def test_a_hostile_template_gets_one_finding_and_does_not_stop_the_other_rules(findings, template):
    rules = [found.rule for found in findings(chat_model(template, config={"pad_token_id": -1}))]
    rules.remove("negative-token-id")
    assert len(rules) == 1 and rules[0] in ABOUT_THE_TEMPLATE


@pytest.mark.parametrize("name", ["deep blocks", "deep brackets", "huge number"])
def test_a_template_that_jinja_gives_up_on_is_a_syntax_error(findings, name):
    [found] = findings(chat_model(HOSTILE[name]))
    assert (found.rule, found.severity) == ("template-syntax-error", "error")


@pytest.mark.parametrize("name", ["doubling variable", "recursive macro"])
def test_a_template_that_passes_a_limit_runs_away(findings, name):
    [found] = findings(chat_model(HOSTILE[name]))
    assert found.rule == "template-runs-away"


def test_a_template_is_checked_up_to_the_stated_limit(findings):
    padding = "{#" + "x" * (CHAT_TEMPLATE_BYTES - 400) + "#}"
    assert findings(chat_model("{% for m in messages %}" + padding), "template-syntax-error")
    assert findings(chat_model(padding + TEMPLATE, stop=2), "stop-token-missing")
