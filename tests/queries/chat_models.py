"""Small chat models whose vocabulary can spell any text."""

from tokenizers.pre_tokenizers import ByteLevel

from tests.builders import ROLES, write_model

WORDS = [*ROLES.values(), *sorted(ByteLevel.alphabet()), "ab"]
MARKERS = ["<|open|>", "<|close|>"]
HEADER = "{% if add_generation_prompt %}<|open|>assistant\n{% endif %}"


def turns(content="{{ m.content }}", only=""):
    loop = f"{{% for m in messages{only} %}}<|open|>{{{{ m.role }}}}\n{content}<|close|>\n"
    return loop + "{% endfor %}" + HEADER


PLAIN = turns()
NO_SYSTEM = turns(only=" if m.role != 'system'")
WITH_TOOLS = "{% if tools %}{{ tools | tojson }}{% endif %}" + turns(
    "{{ m.content }}{% if m.tool_calls %}{{ m.tool_calls | tojson }}{% endif %}"
)


def says(role, content, **more):
    return {"role": role, "content": content, **more}


HELLO = [says("user", "Hello")]
PLAIN_HELLO = "<|open|>user\nHello<|close|>\n<|open|>assistant\n"


def write_chat_model(folder, template=PLAIN, **settings):
    return write_model(folder, WORDS, MARKERS, chat_template=template, **settings)
