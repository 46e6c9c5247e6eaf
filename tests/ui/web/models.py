"""The models that the browser tests look at."""

from tests.builders import WORDS, added_token, tokenizer_json, write_files, write_model

HOSTILE = [
    "<script>window.hacked=1</script>",
    "</title></svg><img src=//127.0.0.1:1/x>",
    "{{7*7}}",
    " two  spaces ",
    "a\0b\n",
    "\u202eabc",
]
ODD_NAMES = ["odd/a b", "odd/100%25", "odd/a?b=1&c", "odd/#1", "odd/a+b.json", 'odd/<b>"é']
LARGE = 250_000
TWINS = [f"twin/{n:03}" for n in range(105)]
SPACES = " " * 31
LONG_NAME = "long/" + "checkpoint_" * 9
TURNS = (
    "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>\n{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)
NO_SYSTEM = TURNS.replace("in messages", "in messages if m.role != 'system'")
ALIKE = [f"alike/{n:03}" for n in range(205)]


def write_numbered(folder, ids, added=(), rows=None, **settings):
    """A model with the usual nine words, more plain tokens at `ids`, and some added ones."""
    tokenizer = tokenizer_json()
    tokenizer["model"]["vocab"] |= {f"w{i}": i for i in ids}
    tokenizer["added_tokens"] = [
        {"id": i, **added_token(token)} for token, i in dict(added).items()
    ]
    write_model(folder, config=rows and {"vocab_size": rows}, **settings)
    return write_files(folder, {"tokenizer.json": tokenizer})


def write_all(root):
    write_model(root / "acme/base", config={"vocab_size": 16}, chat_template="one\nsame")
    write_model(root / "acme/chat", added=["<tool>"], chat_template="two\nsame")
    write_model(root / "acme/wider", words=[*WORDS, "more"])
    write_model(root / "acme/shuffled", words=WORDS[::-1])
    write_model(
        root / "hostile",
        added=HOSTILE,
        config={"vocab_size": len(WORDS)},
        pad_token=HOSTILE[0],
        eos_token=HOSTILE[1],
        chat_template=HOSTILE[0],
        **{HOSTILE[1]: HOSTILE[0]},
    )
    for name in ODD_NAMES:
        write_model(root / name)
    write_files(root / "bare", {"added_tokens.json": {"<x>": 32000}})
    write_files(root / "no-ids", {"special_tokens_map.json": {"pad_token": "<pad>"}})
    added = {"<fits>": LARGE, "<late>": LARGE + 1}
    write_numbered(
        root / "large", range(len(WORDS), LARGE), added, rows=LARGE + 1, mask_token="<late>"
    )
    write_numbered(root / "sieve", range(10, 4000, 2), rows=3000)


def write_crowd(root):
    """More models, families and tokens than a page holds."""
    for name in TWINS:
        write_model(root / name, pad_token="</s>")
    for n in range(103):
        own = [f"own{n}-{at}" for at in range(n // 2 + 1)]
        write_model(root / f"solo/{n:03}", words=[*WORDS, *own], pad_token=own[-1])
    write_model(root / "wordy", words=[*WORDS, *(f"w{n}" for n in range(1500))], pad_token=None)
    write_model(root / LONG_NAME, added=[SPACES], pad_token="</s>", note="x" * 80 + "the end")
    write_files(root / "bare", {"added_tokens.json": {"<x>": 32000}})


def write_chat_models(root):
    templates = {
        "team/base": TURNS,
        "team/copy": "{# The same prompts. #}" + TURNS,
        "team/tuned": NO_SYSTEM,
        "team/strict": "{% if messages[0].role == 'system' %}{{ raise_exception('No <b>system') }}"
        "{% endif %}" + TURNS,
        "prod": NO_SYSTEM,
        "named": [
            {"name": "default", "template": "{{ mood }}:{{ messages[-1].content }}"},
            {"name": "tool_use", "template": "{{ tools | tojson }}"},
            {"name": "rag", "template": "rag"},
        ],
        "broken": "{% if %}",
        "long/one": "{{ 'x' * 100000 }}1{{ 'y' * 100000 }}",
        "long/two": "{{ 'x' * 100000 }}2{{ 'y' * 100000 }}",
        **dict.fromkeys(ODD_NAMES, TURNS),
        **dict.fromkeys(ALIKE, "alike " + TURNS),
        **{f"own/{n:02}": f"own {n} " + TURNS for n in range(14)},
    }
    for name, template in templates.items():
        write_model(root / name, chat_template=template)
    write_model(root / "team/plain")
    write_model(root / "hostile", added=HOSTILE, chat_template="".join(HOSTILE) + "\x1b[2J" + TURNS)
    write_files(root / "team/base", {"generation_config.json": {"eos_token_id": [2, 3]}})
    write_files(root / "team/tuned", {"generation_config.json": "{ not JSON"})


def write_next_version(root):
    write_model(root / "prod", chat_template=TURNS)
