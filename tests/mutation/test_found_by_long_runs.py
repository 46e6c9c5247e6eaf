"""One edit of each kind that a long run has caught a verdict out on."""

import pytest

from tests.mutation.claims import faults
from tests.mutation.folders import sound_folders
from tests.mutation.judges import V4
from tests.mutation.mutants import mutants_of

# The folder, the edit, the claim, and whether only version 4 puts it to the test.
EDITS = [
    ("gpt2-legacy-files", 'added_tokens.json: <tool> = "327"', "check", True),
    ("roberta", "tokenizer_config.json: mask_token deleted", "diff", True),
    ("whisper", "tokenizer_config.json: tokenizer_file = null", "diff", True),
    ("clip", "tokenizer.json: post_processor.cls.1 = {}", "check", False),
    ("gpt2", "tokenizer.json: model.merges = null", "check", False),
    ("gpt2-no-config", "tokenizer.json: added_tokens.0.special = null", "check", False),
    ("gpt2-no-config", "config.json: model_type = null", "check", False),
    ("gpt2-own-files", "tokenizer.model: added, an LFS pointer", "check", False),
    ("gpt2-own-files", "tekken.json: added, emptied", "check", False),
    ("bert", 'config.json: rope_scaling = {"rope_type": "yarn"}', "check", False),
    ("t5-sentencepiece", "renamed to Tokenizer_Config.Json", "diff", False),
    ("xlm-roberta-own-files", "tokenizer_config.json: mask_token = null", "compat", False),
    ("gemma-own-files", 'tokenizer_config.json: pad_token = "the"', "compat", True),
    ("gemma-own-files", "tokenizer_config.json: pad_token = null", "check", True),
    ("roberta-own-files", "tokenizer_config.json: deleted", "diff", True),
    ("clip-own-files", "added_tokens_decoder deleted", "diff", True),
    ("deberta-v2-own-files", "added_tokens_decoder deleted", "compat", True),
    ("llama", "num_attention_heads = 7", "check", False),
    ("gpt2-own-files", 'tokenizer_class = ""', "check", False),
    ("gpt2-own-files", 'tokenizer_class = "the"', "check", False),
    ("gpt2-own-files", 'tokenizer_class = "LlamaTokenizer"', "check", False),
    ("gpt2-own-files", "merges.txt: with another newline", "check", False),
    ("bert-own-files", 'config.json: model_type = "qwen2"', "check", False),
    ("gemma", 'tokenizer_class = "T5Tokenizer"', "check", False),
    ("t5-sentencepiece", 'tokenizer_class = "MT5Tokenizer"', "check", False),
    ("llama", 'rope_scaling = {"rope_type": "yarn"}', "check", False),
    ("llama", "num_attention_heads = 0", "check", False),
    ("llama", "configuration_files = 7", "check", False),
    ("generic-bpe", "tokenizer_padding = 7", "check", False),
    ("t5", "extra_ids = 2.0", "check", False),
    ("gpt2", "config.json: an LFS pointer", "check", False),
    ("llama-sentencepiece", "'pieces' 259 'piece' '<0x06>'", "check", True),
    ("marian", "source.spm: renamed to Source.Spm", "check", False),
    ("phobert", "bpe.codes: in UTF-16", "check", False),
    ("phobert", "bpe.codes: renamed to bpe (1).codes", "check", False),
    ("phobert", "bpe.codes: without its last newline", "compat", False),
    ("phobert", "vocab.txt: with a byte order mark", "diff", False),
]


@pytest.mark.parametrize(("name", "edit", "claim", "needs_4"), EDITS)
def test_the_claim_holds(judges, catalog, tmp_path, name, edit, claim, needs_4):
    if needs_4 and V4 not in judges.versions:
        pytest.skip("needs transformers 4")
    mutant = next(mutants_of(name, sound_folders()[name], judges, tmp_path, matching=edit))
    assert faults(catalog, mutant, [claim]) == {claim: None}
