"""Classes whose ids are not simply those of a file."""

import pytest

from tests.builders import sentencepiece
from tests.formats.samples import tekken, tiktoken
from tests.loaders.files import config, decoder, lines, numbered, saved

PIECES = ["<unk>", "<s>", "</s>", "▁a", "b"]
T5_PIECES = ["<pad>", "</s>", "<unk>", "▁a", "b"]
FAIRSEQ = {"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3, "▁a": 4, "b": 5}


@pytest.mark.parametrize(
    ("stem", "pieces", "ids", "size"),
    [
        ("Llama", PIECES, numbered(PIECES), 5),
        ("XLMRoberta", PIECES, FAIRSEQ | {"<mask>": 6}, 7),
        ("MBart", PIECES, FAIRSEQ | {"ar_AR": 6, "zh_CN": 30, "<mask>": 31}, 32),
        ("MBart50", PIECES, FAIRSEQ | {"ar_AR": 6, "sl_SI": 57, "<mask>": 58}, 59),
        ("Nllb", PIECES, FAIRSEQ | {"<mask>": 6, "ace_Arab": None}, 7),
        ("Camembert", PIECES, {"<pad>": 1, "<unk>": 3, "<s>": 5, "▁a": 7, "<mask>": 9}, 10),
        ("T5", T5_PIECES, {"▁a": 3, "<extra_id_99>": 5, "<extra_id_0>": 104}, 105),
        ("Pegasus", T5_PIECES, {"<mask_1>": 2, "<mask_2>": 3, "<unk_2>": 4, "<unk>": 105}, 108),
    ],
)
def test_sentencepiece_ids(ingest, stem, pieces, ids, size):
    model = ingest(config(stem) | {"spiece.model": sentencepiece(pieces)})
    assert {text: model.token(text) for text in ids} == ids
    assert model.model("vocab_size") == size


def test_nllb_codes_are_placed_by_the_added_tokens(ingest):
    added = decoder({6: "ace_Arab", 7: "zul_Latn", 8: "<mask>"})
    pieces = {"sentencepiece.bpe.model": sentencepiece(PIECES, "BPE")}
    model = ingest(config("Nllb", added_tokens_decoder=added) | pieces)
    assert model.ids("b", "zul_Latn", "<mask>") == [5, 7, 8]


def test_tokenizer_json_is_not_shifted_again(ingest):
    model = ingest(config("XLMRoberta") | saved([*FAIRSEQ, "<mask>"], algorithm="Unigram"))
    assert model.ids("▁a", "<mask>") == [4, 6]


def test_language_codes_stay_special_beside_a_list_that_names_only_one(ingest):
    words = saved([*FAIRSEQ, "ar_AR", "en_XX", "<mask>"], algorithm="Unigram")
    model = ingest(words | config("MBart", additional_special_tokens=["en_XX"]))
    assert model.token("ar_AR", "id, special") == (6, 1)


@pytest.mark.parametrize(("settings", "number"), [({}, 5), ({"prefix_token": None}, None)])
def test_code_llama_appends_its_infill_tokens_unless_they_are_null(ingest, settings, number):
    pieces = {"tokenizer.model": sentencepiece(PIECES, "BPE")}
    assert ingest(config("CodeLlama", **settings) | pieces).token("▁<PRE>") == number


def test_byt5(ingest):
    model = ingest(config("ByT5"))
    assert model.model("pad_id, eos_id, unk_id, vocab_size") == (0, 1, 2, 384)
    assert model.ids("a", "<extra_id_0>", "<extra_id_124>") == [100, 259, 383]


def test_perceiver(ingest):
    model = ingest(config("Perceiver"))
    assert model.ids("[PAD]", "[MASK]", "[SEP]", "a") == [0, 3, 5, 103]
    assert model.model("vocab_size, unk_status") == (262, "none")


def test_canine(ingest):
    model = ingest(config("Canine"))
    assert model.role("pad") == ("\0", 0)
    assert model.model("bos_id, vocab_size") == (0xE000, 0x110000)


def test_marian_takes_its_ids_from_vocab_json(ingest):
    words = {"vocab.json": numbered(["</s>", "<unk>", "b", "<pad>"])}
    others = {"source.spm": sentencepiece(PIECES), "target_vocab.json": numbered("bc")}
    model = ingest(config("Marian") | words | others)
    assert model.model("eos_id, pad_id, vocab_size") == (0, 3, 4)
    assert model.token("b") == 2


def test_marian_without_vocab_json_has_no_ids(ingest):
    model = ingest(config("Marian") | {"source.spm": sentencepiece(PIECES)})
    assert model.role("eos") == ("</s>", None)


def test_m2m100_codes_follow_vocab_json(ingest):
    codes = config("M2M100", additional_special_tokens=["__af__", "__am__"])
    model = ingest(
        codes | {"vocab.json": FAIRSEQ, "sentencepiece.bpe.model": sentencepiece(PIECES)}
    )
    assert model.ids("<pad>", "__af__", "__am__") == [1, 6, 7]


def test_wav2vec2_entries_longer_than_a_letter_are_added_and_not_special(ingest):
    letters = numbered(["<pad>", "<s>", "</s>", "<unk>", "a", "ch"])
    model = ingest(config("Wav2Vec2CTC") | {"vocab.json": letters})
    assert model.token("<pad>", "special, lstrip, rstrip") == (0, 1, 1)
    assert [model.token(text, "added") for text in ("a", "ch")] == [0, 1]


@pytest.mark.parametrize(("language", "pad"), [("eng", 0), ("fra", 1), (None, None)])
def test_wav2vec2_picks_a_language(ingest, language, pad):
    nested = {"eng": numbered(["<pad>", "a"]), "fra": numbered(["é", "<pad>"])}
    model = ingest(config("Wav2Vec2CTC", target_lang=language) | {"vocab.json": nested})
    assert model.model("pad_id") == pad


def test_esm_strips_its_lines(ingest):
    model = ingest(config("Esm") | {"vocab.txt": lines(["<cls>", " <pad> ", "<eos>", "L"])})
    assert model.model("pad_id, eos_id") == (1, 2)


def test_phobert_numbers_counted_words_after_its_roles(ingest):
    model = ingest(config("Phobert") | {"vocab.txt": lines(["xin 90", "chào 7"])})
    assert model.ids("<s>", "<pad>", "</s>", "<unk>", "xin", "chào", "<mask>") == list(range(7))


def test_tiktoken_fills_the_gaps_between_added_ids(ingest):
    settings = config("PreTrained", added_tokens_decoder=decoder({4: "<x>"}))
    model = ingest(settings | {"tokenizer.model": tiktoken([b"a", b" a"])})
    assert model.ids("Ġa", "<|reserved_token_2|>", "<x>") == [1, 2, 4]


def test_ids_stand_after_a_tiktoken_gap_that_is_too_long_to_fill(ingest):
    added = decoder({100_300: "<pad>", 100_305: "<x>"})
    settings = config("PreTrained", added_tokens_decoder=added, pad_token="<pad>", eos_token="<e>")
    model = ingest(settings | {"tokenizer.model": tiktoken([b"a", b" a"])})
    assert model.ids("<pad>", "<x>", "<e>") == [100_300, 100_305, 100_306]
    assert model.model("pad_id, vocab_size") == (100_300, None)


@pytest.mark.parametrize(
    ("settings", "ids"),
    [
        ({"added_tokens_decoder": decoder({1: "<x>", 5: "<y>"})}, {"<y>": 5, "<x>": 6, "<e>": 7}),
        ({"added_tokens_decoder": decoder({3: "", 5: "<y>"})}, {"<y>": 4, "<e>": 5}),
        ({"additional_special_tokens": ["<x>"]}, {"<x>": 2, "<e>": 3}),
    ],
)
def test_tiktoken_tokens_are_numbered_in_the_order_of_the_converter(ingest, settings, ids):
    files = config("PreTrained", eos_token="<e>", **settings)
    model = ingest(files | {"tokenizer.model": tiktoken([b"a", b" a"])})
    assert {text: model.token(text) for text in ids} == ids


def test_tekken_reserves_the_first_ids_and_is_cut_to_size(ingest):
    model = ingest({"tekken.json": tekken([b"a", b"b", b"c"], size=22, reserved=20)})
    assert model.model("unk_id, bos_id, eos_id, pad_id, vocab_size") == (0, 1, 2, 11, 22)
    assert model.ids("a", "c") == [20, None]


def test_tokenizer_json_2_names_its_own_roles(ingest):
    model = ingest(saved(PIECES, version="2.0", role_to_token={"eos_token": "</s>"}))
    assert model.role("eos", "id, source") == (2, "tokenizer.json")
