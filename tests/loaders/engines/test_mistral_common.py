"""mistral-common changes what AutoTokenizer gives, so `make test` adds it only for this file."""

import json
from pathlib import Path

import pytest

from tests.builders import write_files

mistral_common = pytest.importorskip("mistral_common")

TEXT = "Hello é 🦜"
CHAT = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yes"}]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    files = {
        "tekken.json": Path(mistral_common.__path__[0], "data/tekken_240911.json").read_bytes(),
        "config.json": {"model_type": "mistral", "vocab_size": 131072},
        "chat_template.jinja": "{% for m in messages %}[INST]{{ m.content }}</s>{% endfor %}",
    }
    return write_files(tmp_path_factory.mktemp("mistral"), files)


def test_parts_of_a_character_keep_their_bytes_and_places(engines, model):
    (bare,), (wrapped,) = (engines.encode(TEXT, model=model, special=s) for s in (False, True))
    assert (bare.ids[0], "".join(bare.pieces), bare.offsets[-1]) == (22177, TEXT, (8, 9))
    assert (wrapped.tokens[0], wrapped.ids[1 : len(bare.ids) + 1]) == ("<s>", bare.ids)


def test_ids_are_decoded_and_marked(engines, model):
    (found,) = engines.decode([1, 22177, 131072], model=model)
    assert (found.text, found.kinds) == ("<s>Hello", ("special", "ordinary", "no-token"))


def test_a_count_loses_nothing(engines, model, tmp_path):
    (path := tmp_path / "text.txt").write_text(TEXT, encoding="utf-8")
    (found,) = engines.count(path, model=model)
    (encoded,) = engines.encode(TEXT, model=model, special=False)
    assert (found.tokens, found.lost_share) == (len(encoded.ids), 0)


def test_the_markers_of_a_chat_are_not_counted_as_plain_text(engines, model, tmp_path):
    (path := tmp_path / "chats.jsonl").write_text(json.dumps({"messages": CHAT}))
    (found,) = engines.count(path, model=model)
    assert "ignores the template" in found.problem
