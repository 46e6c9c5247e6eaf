"""When `diff` can compare chat templates."""

import gguf
import pytest

from tests.builders import WORDS, write_files, write_model

CUSTOM = {"tokenizer_class": "Own", "auto_map": {"AutoTokenizer": ["own.Own", None]}}


def write_gguf(path, template):
    """The file names no special token, so llama.cpp's default ids lie past its few tokens."""
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list(WORDS)
    writer.add_token_merges(["a b"])
    if template:
        writer.add_chat_template(template)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    return path


def unknown_for(found):
    return [what.split()[-3] for what in found.not_compared if what.startswith("chat templates")]


@pytest.mark.parametrize("settings", [{}, CUSTOM])
@pytest.mark.parametrize(("converted", "lines"), [("old", []), ("new", ["+new"]), (None, [])])
def test_a_stored_template_is_compared_although_a_role_is_unknown(
    catalog, tmp_path, settings, converted, lines
):
    folder = write_model(tmp_path / "source", chat_template="old", **settings)
    found = catalog.diff(folder, write_gguf(tmp_path / "m.gguf", converted))
    assert unknown_for(found) == []
    expected = [] if converted == "old" else [["-old", *lines]]
    assert [each.diff.split("\n")[3:] for each in found.templates] == expected


def test_a_jinja_file_is_compared_without_a_config(catalog, tmp_path):
    folder = write_files(write_model(tmp_path / "source"), {"chat_template.jinja": "old"})
    (folder / "tokenizer_config.json").unlink()
    found = catalog.diff(folder, write_gguf(tmp_path / "m.gguf", "new"))
    assert (unknown_for(found), len(found.templates)) == ([], 1)


def test_an_unreadable_config_may_hide_a_template_though_all_roles_are_known(catalog, tmp_path):
    roles = {f"{role}_token": "<s>" for role in ("bos", "eos", "pad", "unk")}
    files = {"special_tokens_map.json": roles, "tokenizer_config.json": b"\xff{"}
    folder = write_files(write_model(tmp_path / "source"), files)
    found = catalog.diff(folder, write_gguf(tmp_path / "m.gguf", "new"))
    assert (unknown_for(found), found.templates) == (["source"], ())
    [prompt] = catalog.chat(model=folder)
    assert prompt.problem.startswith("its chat template is unknown: tokenizer_config.json")


@pytest.mark.parametrize("broken", ["tokenizer_config.json", "chat_template.jinja"])
def test_an_unreadable_file_may_hide_a_template(catalog, tmp_path, broken):
    files = {"chat_template.json": {"chat_template": "old"}, broken: b"\xff{"}
    folder = write_files(write_model(tmp_path / "source"), files)
    found = catalog.diff(folder, write_gguf(tmp_path / "m.gguf", "new"))
    assert (unknown_for(found), found.templates) == (["source"], ())
