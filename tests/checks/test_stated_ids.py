"""Every id that a config states, and every token that it names, against vocabulary and rows."""

import json
import struct

import pytest

from tests.builders import sentencepiece
from tests.checks.folders import (
    ABSENT,
    BASE,
    CONFIG,
    CUSTOM_CODE,
    GENERATION,
    LEGACY,
    SETTINGS,
    TEMPLATE,
    added,
    bert_model,
    bpe,
    chat_model,
    ctc_model,
    decoder,
    decoder_model,
    gpt2_model,
    numbered,
    safetensors,
)
from tests.formats.samples import gguf

PROCESSOR = "processor_config.json"
WEIGHTS = "model.safetensors"


def verdicts(**cases):
    """Run a test on named cases, each a folder and its one error or warning, if it has one."""
    return pytest.mark.parametrize(("files", "verdict"), cases.values(), ids=list(cases))


def assert_verdict(found, verdict):
    grave = [f"{f.severity} {f.rule}" for f in found if f.severity != "info"]
    assert grave == ([verdict] if verdict else [])


STOPS = {"eos_token_id": 2}


def generating(**values):
    return decoder_model(files={GENERATION: {**STOPS, **values}})


def with_tokens(tokens, config=None, settings=None, files=None):
    ids = {token: len(BASE) + n for n, token in enumerate(tokens)}
    config = {"vocab_size": 16, **(config or {})}
    return decoder_model({"added_tokens": added(ids)}, settings, config, files)


PAST = "error id-out-of-range"


@verdicts(
    unfamiliar_key=(decoder_model(config={"wobble_token_id": 8}), PAST),
    plural=(decoder_model(config={"stop_token_ids": [2, 8]}), PAST),
    short_form=(decoder_model(config={"im_end_id": 8}), PAST),
    deep=(decoder_model(config={"a": {"b": {"start_token_index": 8}}}), PAST),
    processor=(decoder_model(files={PROCESSOR: {"audio_token_id": 8}}), PAST),
    forced=(generating(forced_decoder_ids=[[1, None], [2, 8]]), PAST),
    forced_position=(generating(forced_decoder_ids=[[9, 4]]), None),
    bad_words=(generating(bad_words_ids=[[4], [5, 8]]), PAST),
    bias=(generating(sequence_bias=[[[8], 1]]), PAST),
    bias_itself=(generating(sequence_bias=[[[4], 100]]), None),
    suppressed=(generating(suppress_tokens=[-1, 8]), "warning id-out-of-range"),
    counts=(generating(max_new_tokens=99, max_initial_timestamp_index=50), None),
    own_vocabulary=(decoder_model(config={"speech": {"vocab_size": 99, "eos_token_id": 98}}), None),
    audio_codes=(decoder_model(config={"codebook_pad_token_id": 2050}), None),
    labels=(decoder_model(config={"label2id": {"pad_id": 20}}), None),
    unused_defaults=(decoder_model(config={"model_type": "siglip", "eos_token_id": 49407}), None),
    pad_is_one_finding=(decoder_model(config={"pad_token_id": 8}), PAST),
    default_stop_is_one_finding=(
        decoder_model(config={"eos_token_id": 50256}),
        "error config-id-mismatch",
    ),
    appended_by_the_class=(
        gpt2_model(config={"vocab_size": 4}, files={"vocab.json": numbered(["a", "b", "ab", "Ġ"])}),
        PAST,
    ),
    appended_from_a_list=(
        gpt2_model({"additional_special_tokens": ["<x>"]}),
        "warning id-out-of-range",
    ),
    stop_on_a_spare_row=(chat_model(stop=[2, 9, 11]), "warning id-without-token"),
    rows_unknown=(
        {**generating(decoder_start_token_id=50), CONFIG: ABSENT},
        "warning id-without-token",
    ),
    spare_row_suppressed=(
        with_tokens([], files={GENERATION: {**STOPS, "suppress_tokens": [12]}}),
        None,
    ),
    blank=(with_tokens([], {"blank_token_id": 15, "decoder_start_token_id": 15}), None),
)
def test_any_stated_id_needs_a_row_and_a_token(findings, files, verdict):
    assert_verdict(findings(files), verdict)


def test_the_rows_that_are_needed_count_the_appended_tokens(findings):
    files = bert_model({"pad_token": "<p>", "additional_special_tokens": ["<x>", "<y>"]})
    [found] = findings(files, "id-out-of-range")
    assert found.message.startswith("3 tokens") and "at least 10 rows" in found.fix


def seeing(index, processor, model_type="unheard_of", settings=None):
    config = {"model_type": model_type, "image_token_index": index}
    return with_tokens(["<image>", "<|patch|>"], config, settings, {PROCESSOR: processor})


def hearing(**values):
    tokens = ["<|en|>", "<|translate|>", "<|transcribe|>", "<|notimestamps|>"]
    return with_tokens(tokens, files={GENERATION: {**STOPS, **values}})


NAMES_IMAGE = {"image_token": "<image>"}
WRONG = "error named-id-mismatch"


@verdicts(
    processor=(seeing(9, NAMES_IMAGE), WRONG),
    as_object=(seeing(9, {"image_token": {"content": "<image>"}}), WRONG),
    tokenizer=(seeing(9, ABSENT, settings={"extra_special_tokens": NAMES_IMAGE}), WRONG),
    class_default=(seeing(9, ABSENT, "llava"), WRONG),
    on_a_spare_row=(seeing(12, NAMES_IMAGE), WRONG),
    past_the_rows=(seeing(99, NAMES_IMAGE), WRONG),
    nested=(
        with_tokens(["<v>"], {"thinker_config": {"video_token_id": 4}}, {"video_token": "<v>"}),
        WRONG,
    ),
    right=(seeing(8, NAMES_IMAGE), None),
    sentinel=(seeing(-200, NAMES_IMAGE), None),
    patches=(seeing(9, {"image_token": "<mark>", "patch_token": "<|patch|>"}), None),
    patches_by_default=(seeing(9, NAMES_IMAGE, "llama4"), None),
    custom_code=(seeing(9, NAMES_IMAGE, settings=CUSTOM_CODE), None),
    tasks=(hearing(task_to_id={"translate": 10, "transcribe": 11}), WRONG),
    language_lacking=(hearing(lang_to_id={"<|en|>": 8, "<|yue|>": 9}), WRONG),
    timestamps=(hearing(no_timestamps_token_id=12), WRONG),
    speech_right=(
        hearing(task_to_id={"translate": 9}, lang_to_id={"<|en|>": 8}, no_timestamps_token_id=11),
        None,
    ),
    mask=(bert_model(config={"mask_token_id": 5}), "warning named-id-mismatch"),
)
def test_a_stated_id_is_that_of_its_token(findings, files, verdict):
    assert_verdict(findings(files), verdict)


def test_a_placeholder_takes_the_tokenizers_id_but_a_task_does_not(findings):
    [found] = findings(seeing(9, NAMES_IMAGE))
    assert found.fix == 'set "image_token_index" to 8 in config.json'
    [found] = findings(hearing(task_to_id={"transcribe": 9}))
    assert (
        "task_to_id.transcribe is 9 (<|translate|>) but <|transcribe|> has id 10" in found.message
    )
    assert found.fix.startswith("restore the tokenizer")


def delimited(delimiter):
    files = ctc_model()
    return {**files, SETTINGS: {**files[SETTINGS], "word_delimiter_token": delimiter}}


def padded(token, pad_id):
    return decoder_model(
        {
            "padding": {
                "strategy": "BatchLongest",
                "direction": "Right",
                "pad_to_multiple_of": None,
                "pad_id": pad_id,
                "pad_type_id": 0,
                "pad_token": token,
            }
        }
    )


LACKING = "warning role-token-missing"


@verdicts(
    delimiter=(delimited("_"), LACKING),
    delimiter_there=(delimited("|"), None),
    own_role=(decoder_model(settings={"boi_token": "<boi>"}), "error role-token-missing"),
    own_role_on_a_spare_row=(with_tokens([], settings={"boi_token": "<boi>"}), LACKING),
    listed=(with_tokens([], settings={"additional_special_tokens": ["<x>", "<y>"]}), LACKING),
    processor=(decoder_model(files={PROCESSOR: {"video_token": "<video>"}}), LACKING),
    processor_with_an_id=(seeing(8, {"image_token": "<img>"}), "error role-token-missing"),
    processor_adds_it=(seeing(-1, {"image_token": "<img>"}, "idefics2"), None),
    plain_text=(decoder_model(files={PROCESSOR: {"tile_token": "TILE"}}), None),
    cut_out_first=(decoder_model(settings={"fill_token": "<FILL_ME>"}), None),
    credential=(decoder_model(settings={"hf_token": "secret"}), None),
    padding_id=(padded("<pad>", 0), "warning saved-padding-truncation"),
    padding_default=(padded("[PAD]", 0), "warning saved-padding-truncation"),
    padding_right=(padded("<pad>", 3), None),
)
def test_a_named_token_is_in_the_vocabulary(findings, files, verdict):
    assert_verdict(findings(files), verdict)


def weighing(rows, file=WEIGHTS, **config):
    return decoder_model(config=config, files={file: safetensors(rows)})


def with_output_layer(rows):
    tables = {"model.embed_tokens.weight": 8, "lm_head.weight": rows}
    header = json.dumps(
        {
            name: {"dtype": "U8", "shape": [n, 0], "data_offsets": [0, 0]}
            for name, n in tables.items()
        }
    ).encode()
    weights = {WEIGHTS: struct.pack("<Q", len(header)) + header}
    return decoder_model(config={"architectures": ["LlamaForCausalLM"]}, files=weights)


SIZE = "error vocab-size-mismatch"


@verdicts(
    larger=(weighing(8, vocab_size=16), SIZE),
    smaller=(weighing(16), SIZE),
    stale_text_config=(weighing(16, vocab_size=16, text_config={"vocab_size": 8}), SIZE),
    output_layer=(with_output_layer(9), SIZE),
    own_code=(weighing(16, auto_map={"AutoModel": "own.Own"}), "warning vocab-size-mismatch"),
    tokens_lack_rows_too=(weighing(7), PAST),
    both_tables_fit=(with_output_layer(8), None),
    spare_rows=(weighing(16, vocab_size=16), None),
    padded=(weighing(16, padded_vocab_size=16), None),
    adds_rows=(weighing(16, model_type="mllama"), None),
    adapter=(weighing(16, "adapter_model.safetensors"), None),
)
def test_vocab_size_is_the_number_of_rows(findings, files, verdict):
    assert_verdict(findings(files), verdict)


@pytest.mark.parametrize(
    ("rows", "rules"), [(7, ["vocab-size-mismatch"]), (8, []), (9, ["vocab-size-mismatch"])]
)
def test_a_gguf_has_a_row_for_each_token(findings, rows, rules):
    values = {"tokenizer.ggml.model": "llama", "tokenizer.ggml.tokens": BASE}
    found = findings({"model.gguf": gguf(values, {"token_embd.weight": (rows, 4)})})
    assert [f.rule for f in found if f.rule in ("vocab-size-mismatch", "id-out-of-range")] == rules


def clip(eos_id, extra):
    text = {"model_type": "clip_text_model", "vocab_size": 6, "eos_token_id": eos_id}
    return gpt2_model(files={CONFIG: {"model_type": "clip", "text_config": text}, LEGACY: extra})


def test_clips_old_eos_id_matters_only_with_a_token_above_eos(findings):
    [found] = findings(clip(2, {"<style>": 5}), "clip-legacy-eos")
    assert found.fix == 'set "text_config.eos_token_id" to 4 in config.json'
    assert findings(clip(4, {"<style>": 5}), "clip-legacy-eos") == []
    assert findings(clip(2, ABSENT), "clip-legacy-eos") == []


def templated(**files):
    names = {"jinja": "chat_template.jinja", "json": "chat_template.json", "processor": PROCESSOR}
    return chat_model(files={names[key]: text for key, text in files.items()})


def listing(tokens, settings=None, **rest):
    settings = {"added_tokens_decoder": decoder(tokens), **(settings or {})}
    return with_tokens(["<x>"], settings=settings, **rest)


def worded(words, **settings):
    text = "\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]) + "\n"
    return bert_model(settings, {"vocab_size": 2000}, {"vocab.txt": text})


CASED = ["fen", "Fen", "moor", "Moor", "Ключ"]
UNCASED = [a + b + c for a in "abcdefghijk" for b in "abcdefghij" for c in "abcdefghij"]
UNSYNCED, CASE = "warning added-token-unsynced", "warning lowercase-mismatch"
OTHER_TEMPLATE = "Be brief." + TEMPLATE
TEMPLATES = "warning template-conflict"


@verdicts(
    jinja=(templated(jinja=OTHER_TEMPLATE), TEMPLATES),
    json=(templated(json={"chat_template": OTHER_TEMPLATE}), TEMPLATES),
    processor=(templated(processor={"chat_template": OTHER_TEMPLATE}), TEMPLATES),
    line_end=(templated(jinja=TEMPLATE + "\n"), None),
    only_in_config=(listing({"<x>": 8, "<y>": 9}), UNSYNCED),
    only_in_old_file=(with_tokens([], files={LEGACY: {"<y>": 8}}), UNSYNCED),
    old_file_ignored=(
        gpt2_model({"added_tokens_decoder": {}}, files={LEGACY: {"<y>": 5}}),
        UNSYNCED,
    ),
    kept_by_the_generic_class=(listing({}), None),
    old_file_lacks_it=(listing({"<x>": 8}, files={LEGACY: {}}), None),
    no_row_either=(
        listing({"<x>": 8, "<y>": 9}, config={"vocab_size": 9}),
        "warning id-out-of-range",
    ),
    lowercased_by_default=(worded(CASED), CASE),
    lowercased=(worded(CASED, do_lower_case=True), CASE),
    by_the_normalizer=(
        decoder_model(
            {"normalizer": {"type": "Lowercase"}, "model": bpe(numbered([*BASE, *CASED]))},
            config={"vocab_size": 16},
        ),
        CASE,
    ),
    case_kept=(worded(CASED, do_lower_case=False), None),
    stray_capitals=(worded([*UNCASED, *CASED]), None),
    capitals_unknown=(worded(UNCASED, do_lower_case=False), CASE),
)
def test_the_files_tell_one_story(findings, files, verdict):
    assert_verdict(findings(files), verdict)


def test_a_named_class_loses_a_token_that_only_tokenizer_json_has(findings):
    files = listing({}, {"tokenizer_class": "GPT2Tokenizer"})
    [found] = findings(files, "added-token-unsynced")
    assert "<x>" in found.message and "transformers 5" in found.message


@pytest.mark.parametrize("class_", ["PreTrainedTokenizerFast", "XLMRobertaTokenizer"])
def test_pieces_may_all_be_shifted_but_not_swapped(findings, class_):
    def conflicts(pieces):
        model = {"tokenizer.model": sentencepiece(["<unk>", "<s>", "</s>", *pieces])}
        files = decoder_model(settings={"tokenizer_class": class_}, files=model)
        return findings(files, "token-id-conflict")

    assert conflicts(["a", "b", "ab", "▁"]) == []
    [found] = conflicts(["a", "b", "▁", "ab"])
    assert found.file == "tokenizer.model"
