"""The three config files of a model, laid out as transformers saves them."""

import random
from typing import Any

import msgspec

from benchmarks.trees.plans import Model, Tokenizer

Json = dict[str, Any]

FLAGS = {"lstrip": False, "normalized": False, "rstrip": False, "single_word": False}
_TEMPLATE = """\
{%- if messages[0]['role'] == 'system' %}
    {{- 'System: ' + messages[0]['content'] | trim + '\\n\\n' }}
    {%- set turns = messages[1:] %}
{%- else %}
    {{- 'System: You are NAME, a helpful assistant.\\n\\n' }}
    {%- set turns = messages %}
{%- endif %}
{%- if tools %}
    {{- 'You may call these functions:\\n' }}
    {%- for tool in tools %}{{- tool | tojson + '\\n' }}{%- endfor %}
{%- endif %}
{%- for turn in turns %}
    {%- if turn['role'] == 'user' %}
        {{- 'User: ' + turn['content'] | trim + '\\n' }}
    {%- elif turn['role'] == 'assistant' %}
        {{- 'Assistant: ' + turn['content'] | trim ~ eos_token }}
    {%- else %}
        {{- raise_exception('Only user and assistant turns may follow the first.') }}
    {%- endif %}
{%- endfor %}
{%- if add_generation_prompt %}{{- 'Assistant:' }}{%- endif %}
"""
# Real templates have about 5 kB, most of it for tools, and parsing that is most of their cost.
_TOOL_MACRO = "".join(
    f"""\
{{%- macro describe_{number}(schema) %}}
    {{%- for name, field in schema.properties | items if field.type != 'null' %}}
        {{{{- name ~ ': ' ~ field.type | default('any') ~ ('' if loop.last else ', ') }}}}
        {{%- if field.enum is defined %}}{{{{- field.enum | map('tojson') | join(' | ') }}}}
        {{%- elif field.description %}}{{{{- ' // ' + field.description.strip() }}}}{{%- endif %}}
    {{%- endfor %}}
{{%- endmacro %}}
"""
    for number in range(10)
)


def pretty(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2)


def config_files(model: Model) -> dict[str, bytes]:
    rng = random.Random(model.name)
    length = rng.choice((512, 1024, 2048, 4096, 32_768))
    roles = model.tokenizer.roles.items()
    special_tokens = {f"{role}_token": {"content": t, **FLAGS} for role, t in roles if t}
    return {
        "tokenizer_config.json": pretty(_tokenizer_config(model, length, rng)),
        "special_tokens_map.json": pretty(special_tokens),
        "config.json": pretty(_model_config(model, length, rng)),
    }


def _tokenizer_config(model: Model, length: int, rng: random.Random) -> Json:
    tokenizer = model.tokenizer
    style = tokenizer.vocabulary.style
    config: Json = {
        "added_tokens_decoder": {
            str(id): {"content": token, **FLAGS, "special": True}
            for token, id in tokenizer.added.items()
        },
        **{f"{role}_token": token for role, token in tokenizer.roles.items()},
        "clean_up_tokenization_spaces": not style.chats,
        "model_max_length": length if rng.random() < 0.8 else int(1e30),
        "padding_side": rng.choice(("left", "right")),
        "tokenizer_class": style.tokenizer_class,
    }
    if model.template is not None:
        config["chat_template"] = _TOOL_MACRO + _TEMPLATE.replace("NAME", f"No. {model.template}")
    elif style.chats and rng.random() < 0.7:
        # Most keep their base's template; some write their own name into it.
        name = model.name.partition("/")[0] if rng.random() < 0.1 else style.name
        config["chat_template"] = _TEMPLATE.replace("NAME", name)
    return dict(sorted(config.items()))


def _model_config(model: Model, length: int, rng: random.Random) -> Json:
    tokenizer = model.tokenizer
    style, width = tokenizer.vocabulary.style, rng.choice((768, 1024, 2048, 4096))
    # Two in a hundred forget to make room for their added tokens, for the checks to find.
    rows = tokenizer.size if rng.random() < 0.98 else tokenizer.vocabulary.size
    return {
        "_name_or_path": f"runs/{model.name}" if rng.random() < 0.5 else tokenizer.vocabulary.name,
        "architectures": [style.architecture],
        "attention_dropout": rng.choice((0.0, 0.1)),
        **_declared_ids(tokenizer),
        "hidden_act": "silu" if style.chats else "gelu",
        "hidden_size": width,
        "initializer_range": 0.02,
        "intermediate_size": 4 * width,
        "max_position_embeddings": length + 2,
        "model_type": style.model_type,
        "num_attention_heads": width // 64,
        "num_hidden_layers": width // 128,
        "tie_word_embeddings": not style.chats,
        "torch_dtype": rng.choice(("float32", "bfloat16")),
        "transformers_version": f"4.{rng.randrange(44, 50)}.0",
        "use_cache": True,
        "vocab_size": rows,
    }


def _declared_ids(tokenizer: Tokenizer) -> dict[str, int]:
    tokens = {role: tokenizer.roles.get(role) for role in ("bos", "eos", "pad")}
    return {f"{role}_token_id": tokenizer.added[token] for role, token in tokens.items() if token}
