"""What is known of each `model_type`. A type that is in no list gets no finding from that list."""


def _types(names: str) -> frozenset[str]:
    return frozenset(names.split())


POSITIONS_AFTER_PAD = _types("""
    camembert data2vec-text esm ibert layoutlmv3 lilt longformer luke markuplm mpnet roberta
    roberta-prelayernorm xlm-roberta xlm-roberta-xl xmod
""")
"""These number positions from the pad id plus one, so the first rows of the table go unused."""

_ENCODERS_WITH_A_TABLE = POSITIONS_AFTER_PAD | _types("""
    albert align bert big_bird canine chinese_clip clip clip_text_model convbert deberta deberta-v2
    distilbert dpr electra ernie flaubert fnet layoutlm layoutlmv2 lxmert megatron-bert mobilebert
    nystromformer perceiver rembert roc_bert siglip siglip2 siglip_text_model splinter squeezebert
    tapas vilt visual_bert yoso
""")

LEARNED = _ENCODERS_WITH_A_TABLE | _types("""
    bart bert-generation bigbird_pegasus biogpt blenderbot blenderbot-small blip blip_text_model
    ctrl git gpt-sw3 gpt2 gpt_bigcode gpt_neo marian mbart mvp openai-gpt opt pegasus plbart
    prophetnet trocr xlm
""")
"""Positions come from a table of fixed size. A few hold sine waves in it, and fail alike."""

ROTARY = _types("""
    codegen cohere cohere2 deepseek_v2 deepseek_v3 falcon gemma gemma2 gemma3 gemma3_text glm glm4
    gpt_neox gpt_oss gptj granite internlm2 llama llama4_text mistral mixtral modernbert nomic_bert
    olmo olmo2 olmo3 persimmon phi phi3 phimoe qwen qwen2 qwen2_moe qwen3 qwen3_moe roformer
    smollm3 stablelm starcoder2
""")

RELATIVE = _types("bloom funnel longt5 mpt mt5 switch_transformers t5 transfo-xl umt5 xlnet")

ENCODER_ONLY = _ENCODERS_WITH_A_TABLE | _types("""
    data2vec-audio eurobert funnel hubert modernbert nomic_bert roformer sew unispeech wav2vec2
    wav2vec2-bert wav2vec2-conformer wavlm
""")

SWAP_OUT_PLACEHOLDERS = _types("""
    gemma3 gemma3_text gemma3n gemma3n_text gemma4 idefics kimi_k25 mllama molmo molmo2
    nemo_speechlm paligemma pi0 pi05 shieldgemma2 t5gemma2
""")
"""Image and audio placeholders never reach the text embedding, and may lie past its end."""

TEXT_SIZE_KEYS = {
    "csm": "text_vocab_size",
    "fsmt": "src_vocab_size",
    **dict.fromkeys(("csm_depth_decoder_model", "dia_decoder", "clvp_decoder", "imagegpt"), ""),
    **dict.fromkeys(("musicgen_decoder", "musicgen_melody_decoder", "moshi_depth"), ""),
}
"""The key that counts text tokens, where `vocab_size` counts audio codes or the like."""

SPARE_ROWS: dict[str, tuple[int, tuple[str, ...]]] = {
    **dict.fromkeys(("mllama", "mllama_text_model"), (8, ())),
    "moshi": (1, ()),
    "kyutai_speech_to_text": (1, ("num_codebooks", "codebook_vocab_size")),
    "cpmant": (0, ("prompt_types", "prompt_length")),
}
"""The rows that an embedding has past `vocab_size`: a number, plus the product of some settings."""

NOT_SIZED_BY_VOCAB_SIZE = _types("dia molmo2 molmo2_text musicgen musicgen_melody").union(
    TEXT_SIZE_KEYS, SPARE_ROWS
)
"""Their embedding is not built from `vocab_size` alone."""

POOL_AT_HIGHEST_ID = _types("""
    clip clip_text_model clipseg clipseg_text_model groupvit groupvit_text_model xclip
    xclip_text_model
""")
"""They do so when their `eos_token_id` is 2, an old default."""

LOWERCASE_ON_PURPOSE = _types("siglip siglip2 siglip2_text_model siglip_text_model")

IGNORE_CONFIG_IDS = POOL_AT_HIGHEST_ID | _types("""
    dia musicgen musicgen_melody parler_tts siglip siglip2 siglip2_text_model siglip_text_model
""")
"""The bos, eos and pad ids in their configs are unused defaults, or number audio codes."""

OWN_GENERATE = _types("""
    bark blip blip-2 clvp instructblip instructblipvideo kosmos-2 qwen2_5_omni qwen3_omni_moe
""")
"""Their `generate` calls that of an inner model, which does not see the folder's stop ids."""

OUTER_DEFAULT_EOS = _types("omniasr qwen3_asr vibevoice")
"""Their config class has a default eos id that outranks the one in the config's text part."""

PROCESSOR_ADDS_TOKENS = _types("""
    blip-2 colpali idefics2 idefics3 instructblip instructblipvideo kosmos-2 paligemma
""")
"""Their processors give the tokenizer the tokens that they need."""

USUAL_TOKENS = {
    _types("""
        idefics2 idefics3 llava llava_next llava_next_video llava_onevision paligemma smolvlm
        video_llava vipllava
    """): {"image": "<image>", "video": "<video>"},
    _types("qwen2_5_vl qwen2_vl qwen3_5 qwen3_5_moe qwen3_vl qwen3_vl_moe"): {
        "image": "<|image_pad|>",
        "video": "<|video_pad|>",
        "vision_start": "<|vision_start|>",
        "vision_end": "<|vision_end|>",
    },
    _types("aya_vision"): {"img_patch": "<|IMG_PATCH|>"},
    _types("llama4"): {"patch": "<|patch|>"},
    _types("mllama"): {"image": "<|image|>"},
    _types("qwen2_audio"): {"audio": "<|AUDIO|>"},
    _types("whisper"): {"decoder_start": "<|startoftranscript|>"},
}
"""By role, the tokens that their processors use when no file names one."""

ENCODER_DECODER = _types("""
    bart blenderbot longt5 m2m_100 marian mbart mt5 pegasus switch_transformers t5 umt5 whisper
""")


NEED_BOS = _types("""
    gemma gemma2 gemma3 gemma3_text gemma3n gemma3n_text gemma4 gemma4_text gemma4_unified
    gemma4_unified_text recurrent_gemma vaultgemma
""")
"""Every text that these were trained on starts with bos, and they write nonsense without it."""

DECODER_ONLY = (
    (ROTARY - ENCODER_ONLY)
    | NEED_BOS
    | _types("""
    biogpt bloom ctrl gpt-sw3 gpt2 gpt_bigcode gpt_neo mpt openai-gpt opt
""")
)

TAKE_TOKEN_TYPES = ENCODER_ONLY | _types("""
    bert-generation biogpt clvp codegen ctrl gemma3 gemma3_text gemma3n gemma3n_text git gpt-sw3
    gpt2 gpt_bigcode gpt_neo gpt_neox gptj idefics openai-gpt paligemma xlm xlnet
""")
"""Of the types with a tokenizer class, only these have code that mentions `token_type_ids`."""

START_FROM_SPARE_ROW = _types("blip blip_text_model")
"""Their decoder starts from a trained row just past the vocabulary, which has no token."""
