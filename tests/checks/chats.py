"""Small chat templates for the tests to put together."""

GENERATION_PROMPT = "{% if add_generation_prompt %}<|turn_start|>assistant\n{% endif %}"
HEADER = "<|turn_start|>{{ m.role }}\n"
CALLS = "{% if m.tool_calls %}{{ m.tool_calls | tojson }}{% endif %}"
PARTS = "{% for part in m.content %}{{ part.text }}{% endfor %}"
RUNS_AWAY = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
# Its text has the address of an object, which differs from run to run.
UNSUPPORTED = "{{ messages | map('string') }}"


def each_message(body):
    return "{% for m in messages %}" + body + "{% endfor %}"


def by_role(user, assistant):
    return each_message(f"{{% if m['role'] == 'user' %}}{user}{{% else %}}{assistant}{{% endif %}}")


def turns(content="{{ m.content }}", end="<|turn_end|>\n", prompt=GENERATION_PROMPT, calls=CALLS):
    """A sound template, with any of its parts replaced."""
    return each_message(HEADER + content + calls + end) + prompt


def when(test, text):
    return f"{{% if {test} %}}{text}{{% endif %}}"


def named(**templates):
    return [{"name": name, "template": text} for name, text in templates.items()]
