"""All that decides a text's ids, beside the pieces themselves, is kept for comparison."""

import io
import json
import random

import pytest

from tests.builders import protobuf_field, sentencepiece
from tests.formats.samples import PIECES, document, problem

TEXTS = ["the  quick föx ", " ｆox 123a<tag>", "☃\tdog"]
UNKNOWN_FIELD = b"\xc0\x0c\x01"


def spec(model):
    return document("tokenizer.model", model.SerializeToString()).spec


def changed_keys(before, after):
    before, after = spec(before), spec(after)
    return {key for key in before | after if before.get(key) != after.get(key)}


def copy_of(model):
    return type(model).FromString(model.SerializeToString())


@pytest.fixture(scope="module", params=["unigram", "bpe", "word", "char"])
def trained(request):
    library = pytest.importorskip("sentencepiece")
    data = io.BytesIO()
    library.SentencePieceTrainer.train(
        sentence_iterator=iter(["the quick brown föx jumps over the lazy dog 123"] * 20),
        model_writer=data,
        model_type=request.param,
        vocab_size=60,
        hard_vocab_limit=False,
        minloglevel=2,
    )
    schema = pytest.importorskip("sentencepiece.sentencepiece_model_pb2")
    return schema.ModelProto.FromString(data.getvalue())


def ids(model):
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=model.SerializeToString()).encode(TEXTS)


def change(spec, field):
    value = getattr(spec, field.name)
    if hasattr(value, "append"):
        value.append("ox")
    elif isinstance(value, str | bytes):
        setattr(spec, field.name, "ox" if isinstance(value, str) else b"")
    else:
        setattr(spec, field.name, not value if isinstance(value, bool) else 1 + (value == 1))


@pytest.mark.parametrize("spec", ["trainer_spec", "normalizer_spec"])
def test_a_setting_is_in_the_spec_or_changes_no_id(trained, spec):
    for field in getattr(trained, spec).DESCRIPTOR.fields:
        edited = copy_of(trained)
        change(getattr(edited, spec), field)
        if keys := changed_keys(trained, edited):
            assert keys in ({f"{spec}.{field.name}"}, {f"{spec}.unknown fields"})
        else:
            assert ids(edited) == ids(trained), field.name


def test_defaults_written_out_and_training_settings_change_no_spec(trained):
    edited = copy_of(trained)
    for message in (edited.trainer_spec, edited.normalizer_spec, *edited.pieces):
        for field in message.DESCRIPTOR.fields:
            if not hasattr(value := getattr(message, field.name), "append"):
                setattr(message, field.name, value)
    edited.trainer_spec.input.append("corpus.txt")
    edited.trainer_spec.split_digits = True
    assert spec(edited) == spec(trained)


@pytest.mark.parametrize(
    ("edit", "key"),
    [
        (lambda model: setattr(model.pieces[4], "score", -9.5), "scores"),
        (lambda model: setattr(model.pieces[4], "type", 5), "piece types"),
        (lambda model: model.MergeFromString(UNKNOWN_FIELD), "unknown fields"),
        (lambda model: model.pieces[4].MergeFromString(UNKNOWN_FIELD), "unknown fields"),
        (
            lambda model: model.trainer_spec.MergeFromString(UNKNOWN_FIELD),
            "trainer_spec.unknown fields",
        ),
    ],
)
def test_an_edit_changes_its_own_key(trained, edit, key):
    edited = copy_of(trained)
    edit(edited)
    assert changed_keys(trained, edited) == {key}


def test_a_piece_without_text_is_damage():
    assert "damaged" in problem("tokenizer.model", sentencepiece(PIECES) + b"\n\0")


@pytest.mark.parametrize("piece", [b"\n\5a", b"\x15\0\0\0\0", b"\n\1a\x15\0\0\0"])
def test_a_piece_that_is_cut_off_or_has_only_a_score_is_damage(piece):
    for before in sentencepiece(PIECES), b"":
        assert "damaged" in problem("tokenizer.model", before + protobuf_field(1, piece))


@pytest.mark.parametrize("seed", range(10))
def test_pieces_are_read_as_the_library_reads_them_however_they_are_written(seed):
    schema = pytest.importorskip("sentencepiece.sentencepiece_model_pb2")
    chance, written = random.Random(seed), sentencepiece(PIECES)
    for number in range(200):
        text = f"{number}:".ljust(chance.choice([1, 5, 126, 127, 128, 129, 300]), "\x15")
        # Some of these scores end in the bytes that spell out the normal type.
        score = b"\x15" + chance.randbytes(2) + chance.choice([b"\x18\1", b"\x18\3", b"\x20\xc1"])
        fields = [schema.ModelProto.SentencePiece(piece=text).SerializeToString()]
        fields += chance.choice([[score], [score], [score, score], []])
        fields += chance.choice([[], [], [b"\x18\1"], [b"\x18\3"], [b"\x18\3", b"\x18\1"]])
        if chance.random() < 0.2:
            chance.shuffle(fields)
        written += protobuf_field(1, b"".join(fields))
    model = schema.ModelProto.FromString(written)
    found = document("tokenizer.model", written)
    assert found.pieces.tokens == [piece.piece for piece in model.pieces]
    assert found.control_ids == tuple(n for n, p in enumerate(model.pieces) if p.type == 3)
    entries = [[piece.piece, piece.score] for piece in model.pieces]
    assert found.spec["scores"] == document("tokenizer.json", {"model": {"vocab": entries}}).scores
    assert found.spec == spec(model)


def scores(*written, pieces="abc"):
    entries = ",".join(f'["{piece}"{score}]' for piece, score in zip(pieces, written, strict=False))
    return document("tokenizer.json", f'{{"model": {{"vocab": [{entries}]}}}}').scores


def test_scores_count_by_value_and_place():
    assert scores(",-1", ",0") == scores(", -1.0 ", ",-0.0") == scores(",-1e0", ",0e5")
    assert len({scores(",-1", ",0"), scores(",0", ",-1"), scores(",-1.000001", ",0")}) == 3
    assert (
        scores(",-1", ",0", pieces="aa") == scores(",-1", ",0") != scores(",-2", ",0", pieces="aa")
    )
    assert document("tokenizer.json", {"model": {"vocab": {"a": 0}}}).scores is None


def test_a_score_that_is_no_number_is_read_and_differs():
    written = [",1", ',"1"', ",true", ",null", ",[1]", ",NaN", ",1e999"]
    assert len({scores(",0", each) for each in written}) == len(written)
    assert scores(",0", "") != scores(",0", ",0")


def test_scores_survive_saving_by_tokenizers():
    library = pytest.importorskip("tokenizers")
    # It alters the last digit of both. The second lies halfway between two 32-bit floats.
    vocab = [["a", -2.0122928619384766], ["b", -109.93847274780273]]
    text = json.dumps({"model": {"type": "Unigram", "unk_id": 0, "vocab": vocab}})
    saved = library.Tokenizer.from_str(text).to_str()
    assert document("tokenizer.json", saved).scores == document("tokenizer.json", text).scores
