import json

import pytest

from catalog import UsageError
from catalog.loaders.engines.backends import libllama
from tests.builders import write_files
from tests.loaders.engines import planted
from tests.loaders.llama_cpp import referee
from tests.loaders.llama_cpp.files import sound_files, write

TEXT = "ab  abc\\n12\n</s> a"


@referee.needs_llama_cpp
@pytest.mark.parametrize("kind", ["llama", "gpt2", "gemma4"])
def test_ids_are_those_of_its_program(engines, tmp_path, kind):
    write(path := tmp_path / "m.gguf", sound_files()[kind])
    for special, options in ((True, ()), (False, ("--no-bos",))):
        (found,) = engines.encode(TEXT, model=path, special=special)
        assert list(found.ids) == referee.encode(path, TEXT, *options).ids
        assert found.engine == "llama.cpp"


@referee.needs_llama_cpp
def test_offsets_are_worked_out_from_the_tokens(engines, tmp_path):
    write(path := tmp_path / "m.gguf", sound_files()["llama"])
    (found,) = engines.encode("ab é abc", model=path)
    assert (found.tokens[0], found.offsets[0]) == ("<s>", (0, 0))
    assert len(found.offsets) == len(found.ids)
    assert (3, 4) in found.offsets
    assert found.offsets[-1][1] == len("ab é abc")


@referee.needs_llama_cpp
def test_decoding_gives_back_the_text(engines, tmp_path):
    write(path := tmp_path / "m.gguf", sound_files()["llama"])
    (encoded,) = engines.encode("ab é</s>", model=path, special=False)
    (found,) = engines.decode([-100, *encoded.ids, 2**40], model=path)
    assert (found.text, found.tokens[1:-1]) == ("ab é</s>", encoded.tokens)
    assert (found.kinds[0], *found.kinds[-3:]) == ("ignored", "ordinary", "special", "no-token")


@referee.needs_llama_cpp
def test_a_blob_of_ollamas_is_counted(tokcat, tmp_path):
    blob = write_files(tmp_path / "store/blobs", {}) / f"sha256-{'0' * 64}"
    write(blob, sound_files()["gpt2"])
    layer = {"mediaType": "application/vnd.ollama.image.model", "digest": blob.name}
    manifest = "manifests/registry.ollama.ai/library/tiny/latest"
    tokcat("ingest", write_files(tmp_path / "store", {manifest: {"layers": [layer]}}))

    (row,) = json.loads(tokcat("count", "-", "--format", "json", input=TEXT).stdout)

    expected = len(referee.encode(blob, TEXT, "--no-bos").ids)
    assert (row["model"], row["tokens"], row["lost_share"]) == ("tiny:latest", expected, 0)


@referee.needs_llama_cpp
def test_a_file_that_it_refuses_gets_its_reason(tokcat, tmp_path):
    write(path := tmp_path / "m.gguf", sound_files()["gpt2"])
    path.write_bytes(path.read_bytes().replace(b"llama-bpe", b"llama-xyz"))
    result = tokcat("encode", "ab", "--model", path)
    assert result.exit_code == 1
    assert "unknown pre-tokenizer type: 'llama-xyz'" in result.stdout


def test_without_it_the_error_says_how_to_install_it(engines, tmp_path, monkeypatch):
    monkeypatch.setattr(libllama, "library_path", lambda: None)
    write(path := tmp_path / "m.gguf", sound_files()["gpt2"])
    with pytest.raises(UsageError, match="pip install llama-cpp-python"):
        engines.encode("ab", model=path)


@referee.needs_llama_cpp
def test_a_build_whose_parameters_have_moved_gives_the_same_ids(catalog, plant, tmp_path):
    plant(planted.rebuild_libllama, "moved")
    write(path := tmp_path / "m.gguf", sound_files()["llama"])
    (found,) = catalog.encode(TEXT, model=path)
    assert list(found.ids) == referee.encode(path, TEXT).ids


@referee.needs_llama_cpp
@pytest.mark.parametrize("change", ["no flags", "wrong ids"])
def test_a_build_that_cannot_be_verified_is_refused(catalog, plant, tmp_path, change):
    plant(planted.rebuild_libllama, change)
    write(path := tmp_path / "m.gguf", sound_files()["llama"])
    (found,) = catalog.encode(TEXT, model=path)
    assert found.ids is None and "cannot use this build of llama.cpp" in found.problem
