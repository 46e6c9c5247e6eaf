"""What is stored of a chat template, and what `templates`, `show` and `diff` make of it."""

import pytest

from tests.builders import rows
from tests.queries.chat_models import NO_SYSTEM, PLAIN, WITH_TOOLS, turns, write_chat_model

REFUSES = "{% if m.role in ('system', 'tool') %}{{ raise_exception('No.') }}{% endif %}"
CUTS = "{{ m.content if loop.last else m.content.split('</think>')[-1] }}"
DEFAULT = "{% if messages[0].role != 'system' %}<|open|>system\nBe kind.<|close|>\n{% endif %}"


@pytest.fixture
def ingest(catalog, tmp_path):
    def ingest(**templates):
        for name, template in templates.items():
            write_chat_model(tmp_path / "models" / name, template)
        catalog.ingest(tmp_path / "models", jobs=1)

    return ingest


@pytest.mark.parametrize(
    "template, facts",
    [
        (PLAIN, {"system": "kept", "tools": "dropped", "tool_calls": "dropped"}),
        (PLAIN, {"tool_results": "kept", "reasoning_content": "dropped", "adds_system_prompt": 0}),
        (NO_SYSTEM, {"system": "dropped"}),
        (WITH_TOOLS, {"tools": "kept", "tool_calls": "kept"}),
        (turns(REFUSES + "{{ m.content }}"), {"system": "refused", "tool_results": "refused"}),
        (turns(CUTS), {"reasoning": "kept", "earlier_reasoning": "dropped"}),
        (turns("{{ m.thinking }}{{ m.content }}"), {"reasoning_content": "kept"}),
        (turns("{% for p in m.content %}{{ p.text }}{% endfor %}"), {"system": "kept"}),
        (turns("{% for p in m.content %}{{ p.text }}{% endfor %}"), {"needs_parts": 1}),
        (DEFAULT + PLAIN, {"adds_system_prompt": 1, "needs_parts": 0}),
        (
            turns(only=" if m.role != 'system' or messages[-1].role == 'user'"),
            {"system": "kept", "system_in_training": "dropped"},
        ),
    ],
)
def test_sql_has_what_a_template_does(catalog, ingest, template, facts):
    ingest(a=template)
    [row] = catalog.sql(f"select {', '.join(facts)} from chat_templates")
    assert tuple(row) == tuple(facts.values())


@pytest.mark.parametrize(
    "template", [PLAIN, DEFAULT + PLAIN, "{{ bos_token }}" + PLAIN], ids=["plain", "default", "bos"]
)
def test_the_turn_markers_are_stored(catalog, ingest, template):
    ingest(a=template)
    [own] = catalog.show("a").chat_templates
    markers = own.user_start, own.assistant_start, own.assistant_end
    assert markers == ("<|open|>user\n", "<|open|>assistant\n", "<|close|>\n")


def test_a_format_goes_by_the_prompts_and_not_by_the_text(catalog, ingest):
    ingest(a=PLAIN, b="{# same #}" + PLAIN, c=turns("{{ m.content | trim }}"), d=NO_SYSTEM)
    assert [group.models for group in catalog.templates()] == [("a", "b"), ("c",), ("d",)]
    assert [group.models for group in catalog.templates("[bc]")] == [("b",), ("c",)]
    assert (len(found := catalog.templates(limit=1, names_each=1)), found.total) == (1, 3)
    assert (found[0].size, found[0].models) == (2, ("a",))


def test_one_text_with_another_eos_is_another_format(catalog, tmp_path):
    template = turns("{{ m.content }}{{ eos_token }}")
    for name, eos in {"a": "</s>", "b": "<|close|>"}.items():
        write_chat_model(tmp_path / "models" / name, template, eos_token=eos)
    catalog.ingest(tmp_path / "models", jobs=1)
    assert len(catalog.templates()) == 2


def test_probes_have_a_fixed_date(catalog, ingest):
    ingest(a="{{ strftime_now('%Y') }}" + PLAIN, b="2025" + PLAIN)
    assert len(catalog.templates()) == 1


def test_a_template_without_prompts_has_no_format_and_says_why(catalog, tokcat, ingest):
    ingest(a=PLAIN, b="{% if %}")
    [(reason,)] = rows(catalog, "select why_unknown from chat_templates where format is null")
    assert "raises an error" in reason and catalog.templates().unknown == 1
    listed = tokcat("templates").stdout
    assert "Format unknown, 1 model" in listed and "fixed set of test" in listed


def test_show_has_the_format_and_the_stop_tokens_of_each_version(catalog, tokcat, tmp_path):
    for template, stop in (PLAIN, 2), (NO_SYSTEM, 261):
        config = {"model_type": "llama", "eos_token_id": stop}
        catalog.ingest(write_chat_model(tmp_path / "prod", template, config=config), jobs=1)
    facts = [
        (shown.chat_templates[0].system, shown.stop_tokens[0].id)
        for shown in map(catalog.show, ("prod@{1}", "prod"))
    ]
    assert facts == [("kept", 2), ("dropped", 261)]
    page = tokcat("show", "prod").stdout
    assert "with test conversations" in page and "Generation stops at" in page


def test_diff_shows_the_first_conversation_that_gets_another_prompt(catalog, tokcat, ingest):
    ingest(a=PLAIN, b=NO_SYSTEM)
    [changed] = catalog.diff("a", "b").templates
    first = changed.first_difference
    assert changed.changes_prompts and first.description == "a system message"
    again = catalog.chat(first.conversation)
    assert [each.prompt for each in again] == [first.a, first.b]
    assert "give different prompts for a conversation" in tokcat("diff", "a", "b").stdout


@pytest.mark.parametrize(
    "other, changes, says",
    [
        ("{# same #}" + PLAIN, False, "the same prompts for all test conversations"),
        ("{{ raise_exception('No.') }}", True, "For b, the template raises an error"),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ 'a' * 10**10 }}", None, "is unknown"),
        (None, True, "Only one of the models"),
    ],
)
def test_diff_says_whether_any_prompt_changes(catalog, tokcat, ingest, other, changes, says):
    ingest(a=PLAIN, b=other)
    assert catalog.diff("a", "b").templates[0].changes_prompts is changes
    assert says in tokcat("diff", "a", "b").stdout
