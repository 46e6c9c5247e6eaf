import pytest

from tests.builders import WORDS, write_files, write_model

HOSTILE = ["a\0b", "two\nlines", "cr\r", "=1+1", "-2", "'s", 'a,"b"', " ", "NULL", "\u2028", "😀"]


@pytest.fixture
def filled(catalog, tmp_path):
    """A catalog with a row in every view, and with hostile tokens both plain and added."""
    root = tmp_path / "models"
    config = {"vocab_size": 9, "eos_token_id": 2}
    write_model(root / "base", config=config, model_max_length=2**40, chat_template="{{ x }}\n")
    write_model(root / "tuned", added=HOSTILE, config=config)
    write_model(root / "hostile", words=[*WORDS, *HOSTILE], pad_token="<unk>")
    write_model(root / "unk-pads", pad_token="<unk>")
    write_files(root / "bert", {"vocab.txt": "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nhello\n"})
    write_files(root / "bare", {"added_tokens.json": {"<tool>": 32000}})
    (root / "latest").symlink_to("tuned")
    catalog.ingest(root, jobs=1)
    return catalog
