"""The rules that read chat templates."""

import pytest

from tests.builders import sentencepiece
from tests.checks.chats import by_role, each_message
from tests.checks.clauses import assert_severity, clauses
from tests.checks.folders import (
    ABSENT,
    GENERATION,
    SETTINGS,
    TEMPLATE,
    TOKENIZER,
    TURN_TOKENS,
    added,
    chat_model,
    decoder,
    gguf,
    gpt2_model,
)

ANSWERS = "<|assistant|>{{ m.content }}</s>"
NAMED = [{"name": "default", "template": TEMPLATE}, {"name": "rag", "template": TEMPLATE}]
CHANNELS = {"<|channel|>": 8, "<|end|>": 9, "<|return|>": 10}
CHANNEL_TEMPLATE = each_message(
    "<|channel|>{{ m.content }}{% if loop.last %}<|return|>{% else %}<|end|>{% endif %}"
)


@clauses(
    not_a_stop_id=(chat_model(stop=2), "error"),
    config_only=(chat_model(files={GENERATION: ABSENT}), "error"),
    generation_overrides_config=(chat_model(stop=2, config={"eos_token_id": [2, 9]}), "error"),
    jinja_file=(chat_model(ABSENT, stop=2, files={"chat_template.jinja": TEMPLATE}), "error"),
    named_templates=(chat_model(NAMED, stop=2), "error"),
    no_base=(
        chat_model(
            stop=2,
            settings={"added_tokens_decoder": decoder(TURN_TOKENS)},
            files={TOKENIZER: ABSENT},
        ),
        "error",
    ),
    eos_only_after_the_loop=(chat_model(TEMPLATE + "{{ eos_token }}", stop=2), "error"),
    eos_only_for_user=(
        chat_model(by_role("{{ m.content }}</s>", "{{ m.content }}<|turn_end|>"), stop=2),
        "error",
    ),
    it_is_eos=(chat_model(stop=2, settings={"eos_token": "<|turn_end|>"}), "warning"),
    eos_variable=(chat_model(each_message("{{ m.content + eos_token }}"), stop=9), "warning"),
    base_model=(chat_model(stop=2, config={"_name_or_path": "acme/tiny-base"}), "warning"),
    in_list=(chat_model(stop=[9, 2]), None),
    no_template=(chat_model(ABSENT, stop=2), None),
    no_stop_ids=(chat_model(stop=None, config={"eos_token_id": ABSENT}), "error"),
    generation_unreadable=(chat_model(files={GENERATION: '{"eos_token_id": [2,'}), None),
    plain_text=(chat_model(each_message("<|turn_start|>{{ m.content }}\n\n###"), stop=2), None),
    ends_only_user_turns=(
        chat_model(by_role("{{ m.content }}<|turn_end|>", "{{ m.content }}</s>"), stop=2),
        None,
    ),
    generation_prompt_in_loop=(
        chat_model(
            each_message(
                "{{ m.content }}"
                "{% if loop.last and add_generation_prompt %}<|turn_start|>{% endif %}"
            ),
            stop=2,
        ),
        None,
    ),
    not_a_single_token=(chat_model(each_message("{{ m.content }}<|other|>"), stop=2), None),
    reasoning=(
        chat_model(
            each_message("{{ m.content[:9] }}</think>{% if x %}{{ m.content }}{% endif %}"),
            stop=2,
            tokenizer={"added_tokens": added({"</think>": 8})},
        ),
        None,
    ),
    channels=(
        chat_model(CHANNEL_TEMPLATE, stop=10, tokenizer={"added_tokens": added(CHANNELS)}),
        None,
    ),
    channels_left_unnamed=(
        chat_model(
            each_message("{{ m.content }}<|end|>"),
            stop=10,
            tokenizer={"added_tokens": added(CHANNELS)},
        ),
        None,
    ),
    eos_always_follows=(chat_model(each_message("{{ m.content }}<|turn_end|></s>"), stop=2), None),
    last_turn_ends_in_eos=(
        chat_model(
            each_message("{{ m.content }}{{ '</s>' if loop.last else '<|turn_end|>' }}"), stop=2
        ),
        None,
    ),
    channels_never_stop=(
        chat_model(CHANNEL_TEMPLATE, stop=2, tokenizer={"added_tokens": added(CHANNELS)}),
        "error",
    ),
)
def test_stop_token_missing(findings, files, severity):
    assert_severity(findings(files, "stop-token-missing"), severity)


@pytest.mark.parametrize(
    "template",
    [
        each_message("{{ '<|turn_start|>' + m['content'] | trim + '<|turn_end|>' + '\n' }}"),
        each_message("{% set text = m.content.strip() ~ '<|turn_end|>' %}{{ text }}"),
        each_message("{% generation %}{{ m.content }}<|turn_end|>{% endgeneration %}"),
        each_message("{% if not m %}{% continue %}{% endif %}{{ m.get('content') }}<|turn_end|>"),
        each_message("{% for part in m.content %}{{ part.text }}{% endfor %}<|turn_end|>"),
        each_message(
            "{{ m.content }}{{ '</s>' if m.role in ['user', 'system'] else '<|turn_end|>' }}"
        ),
        each_message("{{ m.content }}{% if m.tool_calls %}</s>{% else %}<|turn_end|>{% endif %}"),
        each_message("{{ m.content }}<|turn_end|><|turn_start|>user"),
        "{% for i in range(messages | length) %}{% set m = messages[i] %}{{ m.content }}"
        "{{ '<|turn_end|>' if m.role == 'assistant' else '</s>' }}{% endfor %}",
        "{% set end = '<|turn_end|>' %}" + each_message("{{ m.content }}{{ end }}"),
        "{% macro turn(x) %}{{ x.content }}<|turn_end|>{% endmacro %}"
        + each_message("{{ turn(m) }}"),
        "{% macro turn(x, end='<|turn_end|>') %}{{ x.content }}{{ end }}{% endmacro %}"
        + each_message("{{ turn(m) }}"),
        each_message("{{ m.content }}<|turn_end|>{% if loop.last %}{{ eos_token }}{% endif %}"),
        each_message("{{ '%s<|turn_end|>' % m.content }}"),
        each_message("{{ '%s: %s<|turn_end|>' % (m.role, m.content) }}"),
        each_message("{{ '%s<|turn_end|>' | format(m.content) }}"),
        each_message("{{ '{}<|turn_end|>'.format(m.content) }}"),
        each_message("{{ [m.role, m.content, '<|turn_end|>'] | join }}"),
        each_message("{{ ' '.join([m.content, '<|turn_end|>']) }}"),
        each_message("{{ (m.content + '<|turn_end|>') | replace('a', 'b') }}"),
        each_message("{{ m.content }}{{ '</s>' if m.role | lower == 'user' else '<|turn_end|>' }}"),
        "{% set ns = namespace(end='<|turn_end|>') %}" + each_message("{{ m.content + ns.end }}"),
        "{% set ends = {'user': '</s>', 'assistant': '<|turn_end|>'} %}"
        + each_message("{{ m.content }}{{ ends[m.role] }}"),
        "{% set ns = namespace(chat='') %}"
        + each_message("{% set ns.chat = ns.chat + m.content + '<|turn_end|>' %}")
        + "{{ ns.chat }}",
    ],
)
def test_the_turn_end_is_found_however_it_is_written(findings, template):
    [found] = findings(chat_model(template, stop=2), "stop-token-missing")
    assert found.fix == 'set "eos_token_id" to [2, 9] in generation_config.json'


ADDS_BOS = {
    "type": "TemplateProcessing",
    "single": [
        {"SpecialToken": {"id": "<s>", "type_id": 0}},
        {"Sequence": {"id": "A", "type_id": 0}},
    ],
    "pair": [{"Sequence": {"id": "A", "type_id": 0}}, {"Sequence": {"id": "B", "type_id": 1}}],
    "special_tokens": {"<s>": {"id": "<s>", "ids": [1], "tokens": ["<s>"]}},
}


def adding_bos(template, **rest):
    return chat_model(template, tokenizer={"post_processor": ADDS_BOS}, **rest)


@clauses(
    variable=(adding_bos("{{- bos_token }}" + TEMPLATE), "info"),
    literal=(adding_bos("{# start #}\n<s>" + TEMPLATE), "info"),
    first_turn=(
        adding_bos(
            each_message(
                "{% set t = m.content %}"
                "{% if loop.index0 == 0 %}{% set t = bos_token + t %}{% endif %}{{ t }}"
            )
        ),
        "info",
    ),
    each_user_turn=(adding_bos(by_role("{{ bos_token + m.content }}", "{{ m.content }}")), "info"),
    in_sequence=(
        chat_model(
            "<s>" + TEMPLATE,
            tokenizer={
                "post_processor": {
                    "type": "Sequence",
                    "processors": [{"type": "ByteLevel"}, ADDS_BOS],
                }
            },
        ),
        "info",
    ),
    add_bos_token=(
        chat_model(
            "<s>" + TEMPLATE, settings={"add_bos_token": True, "tokenizer_class": "LlamaTokenizer"}
        ),
        "info",
    ),
    ignored_key=(chat_model("<s>" + TEMPLATE, settings={"add_bos_token": True}), None),
    sentencepiece=(
        {
            "tokenizer.model": sentencepiece(),
            SETTINGS: {"tokenizer_class": "LlamaTokenizer", "add_bos_token": True},
            "chat_template.jinja": "{{ bos_token }}",
        },
        "info",
    ),
    gguf=(gguf(ggml__add_bos_token=True, chat_template="{{ bos_token }}"), "info"),
    formatted=(adding_bos("{{ '%s[INST]' % bos_token }}"), "info"),
    turned_off=(adding_bos("{% if false %}<s>{% endif %}" + TEMPLATE), None),
    once_a_flag_is_raised=(
        adding_bos(
            "{% set ns = namespace(seen=false) %}"
            + each_message("{% if ns.seen %}<s>{% endif %}{% set ns.seen = true %}{{ m.content }}")
        ),
        None,
    ),
    only_template=(chat_model("{{ bos_token }}" + TEMPLATE), None),
    only_encoder=(adding_bos(TEMPLATE), None),
    null_bos=(adding_bos("{{ bos_token }}" + TEMPLATE, settings={"bos_token": None}), None),
    comment=(adding_bos("{# {{ bos_token }} <s> #}" + TEMPLATE), None),
    between_turns=(
        adding_bos(each_message("{% if not loop.first %}<s>{% endif %}{{ m.content }}")),
        None,
    ),
    after_first_turn=(
        adding_bos(each_message("{% if loop.index0 > 0 %}<s>{% endif %}{{ m.content }}")),
        None,
    ),
    before_assistant=(adding_bos(by_role("{{ m.content }}", "<s>{{ m.content }}")), None),
    in_generation_prompt=(adding_bos(TEMPLATE + "{{ bos_token }}"), None),
)
def test_double_bos(findings, files, severity):
    assert_severity(findings(files, "double-bos"), severity)


@clauses(
    text=(chat_model("<|one|><|two|>"), "warning"),
    string=(chat_model("{{ '<|one|>' + x if y else '' }}"), "warning"),
    full_width=(chat_model("<｜turn_end｜>"), "warning"),
    turn_marker=(chat_model("<start_of_turn>"), "warning"),
    through_variable=(chat_model("{% set end = '<|one|>' %}{{ end }}"), "warning"),
    square_turn_marker=(chat_model("[|endofturn|]"), "warning"),
    through_loop=(chat_model("{% for x in ['<|one|>'] %}{{ x }}{% endfor %}"), "warning"),
    through_with=(chat_model("{% with x = '<|one|>' %}{{ x }}{% endwith %}"), "warning"),
    through_namespace=(chat_model("{% set ns = namespace(x='<|one|>') %}{{ ns.x }}"), "warning"),
    through_dict=(chat_model("{% set marks = {'a': '<|one|>'} %}{{ marks.a }}"), "warning"),
    fallback=(chat_model("{{ {}.get(role, '<|one|>') }}"), "warning"),
    macro_default=(
        chat_model("{% macro f(x='<|one|>') %}{{ x }}{% endmacro %}{{ f() }}"),
        "warning",
    ),
    macro_argument=(
        chat_model("{% macro f(x) %}{{ x }}{% endmacro %}{{ f('<|one|>') }}"),
        "warning",
    ),
    replaced_in_macro=(
        chat_model("{% macro f(x) %}{{ y.replace(x, '') }}{% endmacro %}{{ f('<|one|>') }}"),
        None,
    ),
    second_template=(chat_model([*NAMED, {"name": "tool_use", "template": "<|one|>"}]), "warning"),
    jinja_file=(gpt2_model(files={"chat_template.jinja": TEMPLATE}), "warning"),
    gguf=(gguf(chat_template=TEMPLATE), "warning"),
    headers_in_pieces=(chat_model(by_role("<|user|>{{ m.content }}</s>", ANSWERS)), "info"),
    headers_built_from_roles=(
        chat_model(each_message("<|{{ m.role }}|>{{ m.content }}{{ eos_token }}")),
        "info",
    ),
    header_of_a_tool=(
        chat_model(TEMPLATE + "{% if messages[-1].role == 'tool' %}<|tool|>{% endif %}"),
        "info",
    ),
    end_in_pieces=(chat_model(each_message("<|user|>{{ m.content }}<|over|>")), "warning"),
    end_in_pieces_before_eos=(chat_model(each_message("{{ m.content }}<|over|></s>")), "warning"),
    headers_and_no_end=(chat_model(each_message("<|{{ m.role }}|>{{ m.content }}")), "warning"),
    misspelt_header=(chat_model(TEMPLATE.replace("turn_start", "turn_stat")), "warning"),
    image_marker=(chat_model("{% if image %}<|picture|>{% endif %}" + TEMPLATE), "warning"),
    always_raises=(chat_model("<|one|>{{ 1 + 'a' }}"), None),
    added=(chat_model(), None),
    in_base=(gpt2_model(settings={"chat_template": "<|endoftext|>"}), None),
    comment=(chat_model("{# <|one|> #}"), None),
    searched_for=(
        chat_model("{% if '<|one|>' in x %}{{ x.split('<|one|>')[-1] }}{% endif %}"),
        None,
    ),
    replaced=(
        chat_model(
            "{% set old = '<|one|>' %}{{ x | replace(old, '') }}{{ x.replace('<|two|>', '') }}"
        ),
        None,
    ),
    error_text=(chat_model("{{ raise_exception('remove <|one|>') }}"), None),
    plain_tags=(chat_model("<tools>[INST]<<SYS>><</SYS>>[/INST]</tools>"), None),
    format_strings=(chat_model("<|{{ role }}|>{{ '<|%s|>' % role }}"), None),
    no_vocabulary=({SETTINGS: {"chat_template": TEMPLATE}}, None),
)
def test_template_token_unknown(findings, files, severity):
    assert_severity(findings(files, "template-token-unknown"), severity)


def test_a_misspelt_marker_gets_the_nearest_token(findings):
    [found] = findings(chat_model(TEMPLATE.replace("turn_end", "turn_ends")))
    assert "the most similar token is <|turn_end|>" in found.message
    assert found.fix == "write <|turn_end|> for <|turn_ends|> in tokenizer_config.json"
