import shutil

import gguf
import pytest

from tests.builders import WORDS, tokenizer_json, write_files, write_model
from tests.places import EXAMPLES

USES = ("data", "merge", "distill", "llama.cpp", "vllm", "transformers")


def verdicts(found):
    return " ".join(verdict.verdict for verdict in found.verdicts)


def sized(rows):
    return {"model_type": "llama", "vocab_size": rows}


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("heron-chat", "heron-reupload", "yes yes yes yes yes yes"),
        ("heron-base", "heron-mini", "yes no yes yes no no"),
        ("heron-base", "heron-chat", "yes no no no yes yes"),
        ("heron-chat", "heron-base", "no no no no yes yes"),
        ("heron-base", "heron-v2", "no no no no no no"),
        ("heron-base", "kestrel", " ".join(["unknown"] * 6)),
        ("kestrel", "kestrel", " ".join(["unknown"] * 6)),
        # No vocabulary is needed to see that two listed ids clash, or that a token has moved.
        ("heron-base", "plover", "no no no no no no"),
        ("heron-base", "tern", "no no no no no no"),
    ],
)
def test_a_verdict_for_each_use(examples, a, b, expected):
    found = examples.compat(a, b)
    assert tuple(verdict.use for verdict in found.verdicts) == USES
    assert verdicts(found) == expected


def test_it_says_when_a_tool_would_accept_ids_that_differ(examples):
    found = examples.compat("heron-base", "heron-v2", use="vllm")
    assert (found.verdict, found.verdicts[4].tool_accepts) == ("no", True)
    assert "vLLM would still accept" in found.reason
    first = found.first_differences[0]
    assert (first.id, first.a, first.b) == (36, "he", "in")


def test_llama_cpp_does_not_look_at_the_first_five_ids(catalog, tmp_path):
    a = write_model(tmp_path / "a", config=sized(16))
    b = write_model(tmp_path / "b", [WORDS[1], WORDS[0], *WORDS[2:]], config=sized(16))
    verdict = catalog.compat(a, b).verdicts[3]
    assert (verdict.verdict, verdict.tool_accepts) == ("no", True)


@pytest.mark.parametrize(("gap", "expected"), [(128, "yes"), (129, "no")])
def test_llama_cpp_counts_spare_rows(catalog, tmp_path, gap, expected):
    a = write_model(tmp_path / "a", config=sized(16))
    b = write_model(tmp_path / "b", config=sized(16 + gap))
    assert catalog.compat(a, b, use="llama.cpp").verdict == expected


def test_same_ids_with_other_merges_cannot_share_data(catalog, tmp_path):
    found = catalog.compat(write_model(tmp_path / "a"), write_model(tmp_path / "b", merges=()))
    assert (found.verdict, found.verdicts[2].verdict) == ("no", "yes")
    assert "merges differ" in found.reason


def test_another_normalizer_leaves_data_unknown(catalog, tmp_path):
    a, b = write_model(tmp_path / "a"), write_model(tmp_path / "b")
    write_files(b, {"tokenizer.json": tokenizer_json(normalizer={"type": "NFKC"})})
    assert catalog.compat(a, b).verdict == "unknown"


def test_paths_need_no_catalog(catalog):
    assert (
        catalog.compat(EXAMPLES / "acme/heron-base", EXAMPLES / "acme/heron-mini").verdict == "yes"
    )
    assert not catalog.path.exists()


@pytest.mark.parametrize("use", USES)
def test_compat_of_one_model_agrees_with_compat_of_each_pair(examples, use):
    names = [model.name for model in examples.models()]
    for name in ("acme/heron-base", "acme/heron-chat", "runs/summary-lora"):
        pairs = {b: examples.compat(name, b, use=use) for b in names if b != name}
        fitting = [
            (b, pair.reason.replace(b, "the listed model"))
            for b, pair in pairs.items()
            if pair.verdict == "yes"
        ]
        assert [(fit.model, fit.reason) for fit in examples.compat(name, use=use)] == fitting


def write_gguf(path, model, tokens, merges=None, types=None):
    writer = gguf.GGUFWriter(path, "bert" if model == "bert" else "llama")
    writer.add_tokenizer_model(model)
    writer.add_token_list(tokens)
    if types:
        writer.add_token_types(types)
    if merges:
        writer.add_token_merges(merges)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    return path


def test_the_fillers_of_a_gguf_file_are_not_tokens(catalog, tmp_path):
    folder = write_model(tmp_path / "source", added=["<x>"])
    converted = write_gguf(tmp_path / "m.gguf", "gpt2", [*WORDS, "<x>", "[PAD3]"], ["a b"])
    assert catalog.compat(converted, folder, use="distill").verdict == "yes"
    assert "no library is known to load both" in catalog.compat(converted, folder).reason
    assert catalog.diff(converted, folder).verdict == "same-ids"


def test_wordpiece_is_the_same_in_a_gguf_files_spelling(catalog, tmp_path):
    words = (EXAMPLES / "acme/wren-encoder/vocab.txt").read_text().split()
    respelt = [w if w[0] == "[" else w[2:] if w.startswith("##") else f"▁{w}" for w in words]
    catalog.ingest(EXAMPLES / "acme/wren-encoder", write_gguf(tmp_path / "w.gguf", "bert", respelt))
    assert [fit.model for fit in catalog.compat("w", use="distill")] == ["wren-encoder"]
    assert [fit.model for fit in catalog.compat("wren-encoder", use="distill")] == ["w"]


@pytest.mark.parametrize(
    ("model", "tokens", "converted"),
    [
        ("llama", ["<unk>", "▁a", "▁▁"], ["<unk>", "▁a", "  "]),
        ("bert", ["[UNK]", "<s>", "a", "##b"], ["[UNK]", "<s>", "▁a", "b"]),
    ],
)
def test_the_converters_respelling_is_seen_through(catalog, tmp_path, model, tokens, converted):
    source = write_files(tmp_path / "source", {"tokenizer.json": tokenizer_json(tokens, (), ())})
    types = [3 if token[0] in "<[" else 4 if token.isspace() else 1 for token in converted]
    catalog.ingest(source, write_gguf(tmp_path / "m.gguf", model, converted, types=types))
    assert catalog.diff("source", "m").verdict == "same-ids"
    assert [fit.model for fit in catalog.compat("source", use="distill")] == ["m"]


def test_between_folders_a_space_is_not_its_mark(catalog, tmp_path):
    a, b = (write_model(tmp_path / name, added=[t]) for name, t in (("a", "▁▁"), ("b", "  ")))
    assert catalog.diff(a, b).verdict == "different-ids"


def test_llama_cpp_needs_the_rows_of_a_folder(catalog, tmp_path):
    a, b = write_model(tmp_path / "a", config=sized(16)), write_model(tmp_path / "b")
    found = catalog.compat(a, b, use="llama.cpp")
    assert found.verdict == "unknown" and "that of b" in found.reason


@pytest.mark.parametrize(("unpadded", "expected"), [(16, "yes"), (17, "no")])
def test_vllm_compares_the_unpadded_size(catalog, tmp_path, unpadded, expected):
    a = write_model(tmp_path / "a", config=sized(16))
    b = write_model(tmp_path / "b", config=sized(64) | {"unpadded_vocab_size": unpadded})
    assert catalog.compat(a, b, use="vllm").verdict == expected


def test_it_names_the_way_round_unequal_sizes(catalog, tmp_path):
    a, b = (write_model(tmp_path / str(rows), config=sized(rows)) for rows in (16, 64))
    assert "assistant_tokenizer" in catalog.compat(a, b, use="transformers").reason
    assert "resize" in catalog.compat(a, b, use="distill").reason


def test_only_yes_is_true(examples):
    pairs = ("heron-mini", "heron-v2", "kestrel")
    assert [bool(examples.compat("heron-base", b)) for b in pairs] == [True, False, False]


def test_it_says_what_it_could_not_compare_and_what_has_no_row(examples, tmp_path):
    assert "-500 has no row for 2 of the tokens" in examples.compat("-1000", "-500").reason
    bare = shutil.copytree(EXAMPLES / "acme/heron-mini", tmp_path / "bare")
    (bare / "merges.txt").unlink()
    found = examples.compat("heron-base", bare)
    assert found.verdict == "unknown" and "in bare, no file says how text is split" in found.reason


def test_a_stale_model_is_never_said_to_fit(catalog, tmp_path):
    for name in "ab":
        write_model(tmp_path / name)
    catalog.ingest(tmp_path)
    (tmp_path / "b/tokenizer.json").write_text("{")
    catalog.ingest(tmp_path)
    assert verdicts(catalog.compat("a", "b")) == " ".join(["unknown"] * 6)
    assert catalog.diff("a", "b").verdict == "unknown"
    assert [(catalog.compat(n), catalog.compat(n).unknown) for n in "ab"] == [((), 1), ((), 1)]


def test_vocabularies_that_only_start_alike_are_not_compared_in_full(
    catalog, tmp_path, monkeypatch
):
    for name in "abc":
        write_model(tmp_path / "store" / name, ["[PAD]", *WORDS, name * 3])
    catalog.ingest(tmp_path / "store")
    monkeypatch.setattr("catalog.queries.fits.compare_ids", None)
    assert (catalog.compat("a"), catalog.compat("a").unknown) == ((), 0)
