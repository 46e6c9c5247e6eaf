"""What the files do not prove is unknown, with a reason. That differs from having none."""

from tests.builders import added_token, lfs_pointer, sentencepiece
from tests.formats.samples import tiktoken
from tests.loaders.files import CONFIG, config, decoder, numbered, saved

END = "<|endoftext|>"
SLOW_FILES = {"vocab.json": numbered(["a", "b", END]), "merges.txt": "#version: 0.2\na b\n"}
OWN_CODE = {"auto_map": {"AutoTokenizer": ["tokenization_own.OwnTokenizer", None]}}


def test_a_class_without_a_pad_token_has_none(ingest):
    assert ingest(config("GPT2")).role("pad", "token, status") == (None, "none")


def test_added_tokens_alone_tell_no_role_flag_or_size(ingest):
    model = ingest({"added_tokens.json": {"<pad>": 32000}})
    assert model.role("pad", "token, status") == (None, "unknown")
    assert model.token("<pad>", "id, added, special, lstrip") == (32000, 1, None, None)
    assert model.model("vocab_size") is None


def test_without_a_vocabulary_written_ids_stand_and_nothing_is_appended(ingest):
    settings = {"added_tokens_decoder": decoder({2: "</s>", 900: "<x>"}), "pad_token": "<p>"}
    model = ingest(config("Llama", **settings))
    assert model.role("eos") == ("</s>", 2)
    assert model.token("<x>", "id, written_id") == (900, None)
    assert model.role("pad", "token, id, status") == ("<p>", None, "unknown")
    assert "the vocabulary is missing" in model.role("pad", "id_source")
    assert model.token("<p>") is None


def test_an_unreadable_config_hides_the_class_defaults(ingest):
    model = ingest(SLOW_FILES | {CONFIG: lfs_pointer(), "config.json": {"model_type": "gpt2"}})
    reason = "tokenizer_config.json is a Git LFS pointer"
    assert model.role("eos", "token, status, id_source") == (None, "unknown", reason)
    assert model.token(END) == 2


def test_a_broken_tokenizer_json_leaves_the_decoder_as_written(ingest):
    added = decoder({2: added_token(END, lstrip=True), 9: "<x>"})
    broken = {"tokenizer.json": lfs_pointer()}
    model = ingest(SLOW_FILES | broken | config("Qwen2", added_tokens_decoder=added))
    assert model.token("<x>", "id, written_id") == (9, None)
    assert model.token(END, "lstrip") == 1
    assert model.model("pad_id, vocab_size") == (2, 4)


def test_a_broken_tokenizer_json_may_hold_the_missing_token(ingest):
    model = ingest(SLOW_FILES | {"tokenizer.json": lfs_pointer()} | config("GPT2", pad_token="<p>"))
    assert model.model("eos_id, pad_id, vocab_size") == (2, None, None)
    assert "tokenizer.json is a Git LFS pointer" in model.role("pad", "id_source")


def test_a_broken_tokenizer_json_does_not_undo_a_class_shift(ingest):
    pieces = {"sentencepiece.bpe.model": sentencepiece(["<unk>", "<s>", "</s>", "a"])}
    model = ingest(pieces | {"tokenizer.json": lfs_pointer()} | config("XLMRoberta"))
    assert model.model("bos_id, pad_id, unk_id") == (0, 1, 3)


def test_custom_code_has_what_its_files_prove(ingest):
    pieces = {"tokenizer.model": sentencepiece(["<unk>", "<s>", "</s>", "a"], "BPE")}
    model = ingest(pieces | config("Own", eos_token="</s>", bos_token="<sop>", **OWN_CODE))
    assert model.role("eos") == ("</s>", 2)
    assert model.role("bos", "token, id, status") == ("<sop>", None, "unknown")
    assert model.role("pad", "status, id_source") == ("unknown", "the tokenizer is custom code")
    assert model.model("tokenizer_class, loaded_class, vocab_size") == ("OwnTokenizer", None, None)


def test_custom_code_adds_unknown_tokens_to_its_ranks(ingest):
    model = ingest({"own.tiktoken": tiktoken([b"a", b" a"])} | config("Own", **OWN_CODE))
    assert model.token("Ġa") == 1
    assert model.model("eos_token, vocab_size") == (None, None)


def test_a_built_in_class_stands_in_for_custom_code(ingest):
    assert ingest(saved(["a", END]) | config("GPT2", **OWN_CODE)).model("eos_id") == 1


def test_a_vocabulary_with_no_class_tells_no_role(ingest):
    model = ingest(SLOW_FILES)
    assert model.role("eos", "status") == "unknown"
    assert model.model("vocab_size") == 3
