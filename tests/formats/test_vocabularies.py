"""vocab.txt, merges, tiktoken and SentencePiece."""

import io

import pytest

from tests.builders import sentencepiece, tokenizer_json
from tests.formats.samples import PIECES, document, gguf, read, tiktoken


def test_every_line_of_a_vocab_txt_takes_an_id():
    lines = document("vocab.txt", "a\n\nb \nc\u2028d\ne\rf\na\n```\n\0").lines
    assert lines.id_by_token == {"": 1, "b ": 2, "c\u2028d": 3, "e\rf": 4, "a": 5, "```": 6}


def test_a_blank_last_line_takes_an_id_but_not_in_silence():
    assert document("vocab.txt", "a\nb\n").repairs == ()
    blank = document("vocab.txt", "a\nb\n\n")
    assert blank.lines.tokens == ["a", "b", ""]
    assert "blank last line" in blank.repairs[0]


def test_the_same_rules_have_one_fingerprint_in_every_format():
    rules = ["# #", "Ġ a"]
    documents = [
        document("merges.txt", "#version: 0.2 - Trained by someone\n# #\nĠ a\n\n"),
        document("merges.txt", "# #\nĠ a"),
        document("bpe.codes", "# # 90\nĠ a 7\n"),
        document("tokenizer.json", tokenizer_json(merges=rules)),
        document("tokenizer.json", tokenizer_json(merges=[["#", "#"], ["Ġ", "a"]])),
        document("tokenizer.json", tokenizer_json(merges=[["#", "#"], [" ", "a"]])),
        document("a.gguf", gguf({"tokenizer.ggml.merges": rules})),
    ]
    assert len({each.merges.fingerprint for each in documents}) == 1
    assert documents[0].merges.rules() == rules


@pytest.mark.parametrize("name", ["qwen.tiktoken", "tokenizer.model", "ranks.model"])
def test_tiktoken_is_recognised_by_content_and_spelt_in_the_byte_alphabet(name):
    file = read(name, tiktoken([b"!", b" a", b"\n"]) + "= 9\n")
    assert (file.kind, file.usual_name) == ("tiktoken", name)
    assert file.document.vocabulary.id_by_token == {"!": 0, "Ġa": 1, "Ċ": 2, "": 9}


@pytest.mark.parametrize("name", ["spiece.model", "m.model", "source.spm", "vocab.txt"])
def test_sentencepiece_gives_pieces_types_and_role_ids(name):
    model = document(name, sentencepiece(PIECES, "BPE", bos_id=-1, pad_id=3, byte_fallback=True))
    assert model.pieces.tokens == ["<unk>", "<s>", "</s>", "<tag>", "▁a", "b"]
    assert (model.algorithm, model.control_ids, model.user_defined_ids) == ("BPE", (1, 2), (3,))
    assert model.role_ids == {"unk": 0, "eos": 2, "pad": 3}
    assert model.values["trainer_spec"]["byte_fallback"] is True


def test_pieces_of_every_length_are_read():
    pieces = [("x" * length, 1 + length % 5) for length in range(1, 300)]
    model = document("tokenizer.model", sentencepiece(pieces))
    assert model.pieces.tokens == [text for text, _ in pieces]
    assert model.control_ids == tuple(n for n, (_, kind) in enumerate(pieces) if kind == 3)


@pytest.mark.parametrize("model_type", ["unigram", "bpe"])
def test_a_trained_model_reads_as_the_sentencepiece_library_reads_it(model_type):
    library = pytest.importorskip("sentencepiece")
    data = io.BytesIO()
    library.SentencePieceTrainer.train(
        sentence_iterator=iter(["the quick brown föx jumps over the lazy dog"] * 20),
        model_writer=data,
        model_type=model_type,
        vocab_size=300,
        hard_vocab_limit=False,
        byte_fallback=True,
        pad_id=3,
        user_defined_symbols=["<tag>"],
        minloglevel=2,
    )
    referee = library.SentencePieceProcessor(model_proto=data.getvalue())
    ids = range(referee.get_piece_size())
    model = document("tokenizer.model", data.getvalue())
    assert model.pieces.tokens == [referee.id_to_piece(n) for n in ids]
    assert model.control_ids == tuple(filter(referee.is_control, ids))
    assert (model.algorithm.lower(), model.role_ids["pad"]) == (model_type, referee.pad_id())
