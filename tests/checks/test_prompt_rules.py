"""The rules that read what a chat template writes."""

import pytest

from tests.checks.chats import (
    CALLS,
    GENERATION_PROMPT,
    HEADER,
    PARTS,
    by_role,
    each_message,
    named,
    turns,
    when,
)
from tests.checks.clauses import assert_severity, clauses
from tests.checks.folders import (
    ABSENT,
    CONFIG,
    CUSTOM_CODE,
    GENERATION,
    POINTER,
    SETTINGS,
    TEMPLATE,
    TOKENIZER,
    TURN_TOKENS,
    added,
    chat_model,
    decoder_model,
    gguf,
)

REWARD = {"architectures": ["LlamaForSequenceClassification"]}
SHOWS_TOOLS = when("tools", "{{ tools | tojson }}")


def system_only(test):
    return turns(when(f"m.role != 'system' or {test}", "{{ m.content }}"))


NO_SYSTEM = system_only("false")


@clauses(
    no_branch=(chat_model(NO_SYSTEM), "warning"),
    filtered=(
        chat_model(TEMPLATE.replace("messages", "messages if m.role != 'system'")),
        "warning",
    ),
    parts=(chat_model(turns(when("m.role != 'system'", PARTS))), "warning"),
    gguf=(gguf(chat_template=NO_SYSTEM), "warning"),
    named=(chat_model(named(default=TEMPLATE, other=NO_SYSTEM)), "warning"),
    in_longer_chats=(chat_model(system_only("messages | length < 3")), "warning"),
    with_tools=(chat_model(system_only("not tools")), "warning"),
    tool_template=(
        chat_model(named(default=TEMPLATE, tool_use=system_only("not tools"))),
        "warning",
    ),
    in_training=(chat_model(system_only("messages[-1].role == 'user'")), "info"),
    tools_go_elsewhere=(
        chat_model(named(default=system_only("not tools"), tool_use=TEMPLATE)),
        None,
    ),
    refused=(
        chat_model(
            when("messages[0].role == 'system'", "{{ raise_exception('No system') }}") + TEMPLATE
        ),
        None,
    ),
    as_a_string_among_parts=(
        chat_model(
            turns(
                when("m.role == 'system' and m.content is string", "{{ m.content }}")
                + when("m.role != 'system'", PARTS)
            )
        ),
        None,
    ),
    kept_as_parts=(chat_model(turns(PARTS)), None),
)
def test_system_message_dropped(findings, files, severity):
    assert_severity(findings(files, "system-message-dropped"), severity)


NO_PROMPT = turns(prompt="")
INSTRUCTIONS = by_role("[INST] {{ m.content }} [/INST]", " {{ m.content }}</s>")


@clauses(
    absent=(chat_model(NO_PROMPT), "warning"),
    misspelt=(chat_model(TEMPLATE.replace("add_generation_prompt", "add_prompt")), "warning"),
    only_white_space=(chat_model(turns(prompt=when("add_generation_prompt", " "))), "warning"),
    eos_in_its_place=(chat_model(turns(prompt="{{ eos_token }}")), "warning"),
    plain_text=(chat_model(each_message("{{ m.role }}: {{ m.content }}</s>")), "warning"),
    parts=(chat_model(turns(PARTS, prompt="")), "warning"),
    gguf=(gguf(chat_template=NO_PROMPT), "warning"),
    tool_template=(
        chat_model(named(default=TEMPLATE, tool_use="{{ tools[0] }}" + NO_PROMPT)),
        "warning",
    ),
    always=(chat_model(turns(prompt="<|turn_start|>assistant\n")), "info"),
    no_header=(chat_model(INSTRUCTIONS), None),
    no_header_and_an_eos=(chat_model(INSTRUCTIONS + "</s>"), None),
    after_each_question=(
        chat_model(by_role("Q: {{ m.content }} A:", " {{ m.content }}</s>")),
        None,
    ),
    reward_model=(chat_model(NO_PROMPT, config=REWARD), None),
)
def test_generation_prompt_ignored(findings, files, severity):
    assert_severity(findings(files, "generation-prompt-ignored"), severity)


def prompting(header, content="{{ m.content }}"):
    return chat_model(turns(content, prompt=when("add_generation_prompt", header)))


@clauses(
    other_header=(prompting("### Assistant:\n"), "warning"),
    other_name_for_the_role=(prompting("<|turn_start|>model\n"), "info"),
    opens_reasoning=(prompting("<|turn_start|>assistant\n<think>"), "info"),
    one_more_line=(prompting("<|turn_start|>assistant\n\n"), "info"),
    space_for_line=(prompting("<|turn_start|>assistant "), "info"),
    both_reason=(
        prompting("<|turn_start|>assistant\n<think>", "<think></think>{{ m.content }}"),
        None,
    ),
    shorter=(prompting("<|turn_start|>assist"), None),
    absent=(chat_model(turns(prompt="{{ eos_token }}")), None),
)
def test_generation_prompt_differs(findings, files, severity):
    assert_severity(findings(files, "generation-prompt-differs"), severity)


PLAIN = each_message("{{ m.role }}: {{ m.content }}\n\n")
OPEN = turns(end="")


@clauses(
    plain_text=(chat_model(PLAIN), "warning"),
    gguf=(gguf(chat_template=PLAIN), "warning"),
    parts=(chat_model(each_message("{{ m.role }}: " + PARTS)), "warning"),
    only_questions=(chat_model(by_role("{{ m.content }}</s>", "A: {{ m.content }}")), "warning"),
    plain_tag=(chat_model(turns(end="[OVER]")), "warning"),
    no_eos=(chat_model(turns(end="{{ eos_token }}"), settings={"eos_token": None}), "warning"),
    header_is_no_stop=(chat_model(OPEN), "warning"),
    not_the_last=(chat_model(turns(end=when("not loop.last", "<|turn_end|>"))), "warning"),
    header_is_a_stop=(chat_model(OPEN, stop=[2, 8]), None),
    stops_unknown=(chat_model(OPEN, files={GENERATION: POINTER}), None),
    vocabulary_unknown=(chat_model(turns(end="[OVER]"), files={TOKENIZER: POINTER}), None),
    eos_at_the_very_end=(chat_model(PLAIN + "{{ eos_token }}"), None),
    eos_without_brackets=(chat_model(turns(end="ab"), settings={"eos_token": "ab"}), None),
    token_that_is_no_stop=(chat_model(stop=2), None),
    marker_that_is_no_token=(chat_model(turns(end="<|over|>")), None),
    reward_model=(chat_model(PLAIN, config=REWARD), None),
    embedding_model=(chat_model(PLAIN, config={"_name_or_path": "acme/tiny-embed"}), None),
)
def test_answer_never_closed(findings, files, severity):
    assert_severity(findings(files, "answer-never-closed"), severity)


def masked(inside, outside=""):
    answer = "{% generation %}{{ m.content }}" + CALLS + inside + "{% endgeneration %}" + outside
    return by_role(HEADER + "{{ m.content }}<|turn_end|>", HEADER + answer)


@clauses(
    just_outside=(chat_model(masked("", "<|turn_end|>")), "warning"),
    next_header=(chat_model(masked(""), stop=[2, 8]), "warning"),
    only_the_last=(
        chat_model(masked(when("loop.last", "</s>"), when("not loop.last", "</s>"))),
        "warning",
    ),
    other_token_inside=(chat_model(masked("<|turn_end|>", "</s>"), stop=2), "warning"),
    gguf=(gguf(chat_template=masked("", "</s>")), "warning"),
    inside=(chat_model(masked("<|turn_end|>", "\n")), None),
    second_stop_outside=(chat_model(masked("<|turn_end|>", "</s>")), None),
    stops_unknown=(chat_model(masked("<|turn_end|>", "</s>"), files={GENERATION: POINTER}), None),
    no_blocks=(chat_model(), None),
)
def test_stop_token_outside_mask(findings, files, severity):
    assert_severity(findings(files, "stop-token-outside-mask"), severity)


CUTS = "{{ m.content.split('</think>')[-1] }}"


@clauses(
    split=(chat_model(turns(CUTS)), "info"),
    other_tag=(chat_model(turns("{{ m.content.rpartition('[/THINK]')[2] }}")), "info"),
    parts=(chat_model(turns("{{ m.content[0].text.split('</think>') | last }}")), "info"),
    two_templates=(chat_model(named(default=turns(CUTS), other=turns(CUTS) + " ")), "info"),
    earlier_only=(
        chat_model(turns(when("loop.last", "{{ m.content }}") + when("not loop.last", CUTS))),
        None,
    ),
    tags_only=(chat_model(turns("{{ m.content | replace('</think>', '') }}")), None),
)
def test_reasoning_dropped(findings, files, severity):
    assert_severity(findings(files, "reasoning-dropped"), severity)


NO_CALLS = turns(calls="")
TEXT_CALLS = "{% for c in m.tool_calls if c.function.arguments is string %}{{ c }}{% endfor %}"


@clauses(
    plain=(chat_model(NO_CALLS), "info"),
    shows_tools=(chat_model(SHOWS_TOOLS + NO_CALLS), "warning"),
    tool_template=(chat_model(named(default=TEMPLATE, tool_use=SHOWS_TOOLS + NO_CALLS)), "warning"),
    only_as_text=(chat_model(SHOWS_TOOLS + turns(calls=TEXT_CALLS)), "info"),
    only_without_content=(
        chat_model(SHOWS_TOOLS + turns(calls=when("m.content is undefined", CALLS))),
        "info",
    ),
    tools_go_elsewhere=(chat_model(named(default=NO_CALLS, tool_use=TEMPLATE)), None),
    refused=(
        chat_model(turns(calls=when("m.role == 'tool'", "{{ raise_exception('No tools') }}"))),
        None,
    ),
    kept=(chat_model(SHOWS_TOOLS + TEMPLATE), None),
)
def test_tool_calls_dropped(findings, files, severity):
    assert_severity(findings(files, "tool-calls-dropped"), severity)


def calling(expression):
    return turns(calls=when("m.tool_calls", "{{ " + expression + " }}"))


ESCAPES = calling("""'"calls": ' + m.tool_calls | tojson | safe""")


@clauses(
    safe_and_plus=(chat_model(ESCAPES), "warning"),
    markers=(chat_model(turns(end="{{ '' | safe + '<|turn_end|>' }}")), "warning"),
    escape_filter=(chat_model(turns("{{ m.content | e }}")), "warning"),
    tool_template=(chat_model(named(default=TEMPLATE, tool_use=ESCAPES)), "warning"),
    tilde=(chat_model(ESCAPES.replace("+", "~")), None),
    safe_alone=(chat_model(calling("m.tool_calls | tojson | safe")), None),
    by_hand=(chat_model(turns("{{ m.content | replace('<', '&lt;') }}")), None),
    tools_go_elsewhere=(chat_model(named(default=ESCAPES, tool_use=TEMPLATE)), None),
)
def test_template_escapes_html(findings, files, severity):
    assert_severity(findings(files, "template-escapes-html"), severity)


def stripping(template=TEMPLATE, **flags):
    return chat_model(template, tokenizer={"added_tokens": added(TURN_TOKENS, **flags)})


@clauses(
    right=(stripping(rstrip=True), "info"),
    left=(stripping(lstrip=True), "info"),
    none_on_the_right=(stripping(turns(end=" <|turn_end|>"), rstrip=True), None),
    not_written=(stripping(turns(end="</s> "), rstrip=True), None),
    no_template=(stripping(ABSENT, rstrip=True), None),
)
def test_marker_strips_white_space(findings, files, severity):
    assert_severity(findings(files, "marker-strips-white-space"), severity)


GEMMA = {"model_type": "gemma3_text", "architectures": ["Gemma3ForCausalLM"]}


@clauses(
    stop_id=(chat_model(ABSENT), "warning"),
    eos=(chat_model(ABSENT, stop=9, settings={"eos_token": "<|turn_end|>"}), "warning"),
    no_default=(chat_model(named(tool_use=TEMPLATE, rag=TEMPLATE)), "warning"),
    gemma=(chat_model(ABSENT, config={**GEMMA, "eos_token_id": [2, 9]}), "warning"),
    maybe_gemma_base=(chat_model(ABSENT, config=GEMMA), "info"),
    no_config=(chat_model(ABSENT, files={CONFIG: ABSENT}), "info"),
    gguf=(gguf(ggml__tokens=["<unk>", "<s>", "<|im_end|>"], ggml__eos_token_id=2), "info"),
    gguf_base=(gguf(ggml__tokens=["<unk>", "<s>", "</s>", "<|im_end|>"]), None),
    only_in_vocabulary=(chat_model(ABSENT, stop=2), None),
    plain_model=(decoder_model(), None),
    named_base=(chat_model(ABSENT, config={"_name_or_path": "acme/tiny-base"}), None),
    reward_model=(chat_model(ABSENT, config=REWARD), None),
    custom_code=(chat_model(ABSENT, settings=CUSTOM_CODE), None),
    in_jinja_file=(chat_model(ABSENT, files={"chat_template.jinja": TEMPLATE}), None),
    of_a_processor=(
        chat_model(ABSENT, files={"chat_template.json": {"chat_template": TEMPLATE}}),
        None,
    ),
    template_unreadable=(chat_model(ABSENT, files={"chat_template.jinja": POINTER}), None),
    settings_unreadable=(chat_model(ABSENT, files={SETTINGS: POINTER}), None),
)
def test_chat_template_missing(findings, files, severity):
    assert_severity(findings(files, "chat-template-missing"), severity)


@pytest.mark.parametrize(
    ("files", "quoted"),
    [
        (chat_model(NO_SYSTEM), r'"<|turn_start|>system\n<|turn_end|>'),
        (chat_model(NO_PROMPT), r'without the "<|turn_start|>assistant\n"'),
        (prompting("<|turn_start|>assistant\n<think>"), r'assistant\n<think>"'),
        (chat_model(turns(end="\x1b\n")), r'"trees.\x1b\n"'),
        (chat_model(masked("", "<|turn_end|>") + GENERATION_PROMPT), '"trees.<|turn_end|>"'),
        (chat_model(turns(CUTS)), r"assistant\n\n\nHigh"),
        (chat_model(NO_CALLS), r'"<|turn_start|>assistant\n<|turn_end|>\n"'),
        (chat_model(ESCAPES), "&#34;calls&#34;"),
        (chat_model(turns(end="{{ '' | safe + '<|turn_end|>' }}")), "&lt;|turn_end|&gt;"),
        (stripping(rstrip=True), r'"<|turn_end|>\n"'),
    ],
)
def test_one_fault_gives_one_finding_that_quotes_the_prompt(findings, files, quoted):
    [found] = findings(files)
    assert quoted in found.message and SETTINGS in found.message
