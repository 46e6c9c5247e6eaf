"""Which tokenizer class each `model_type` implies. A test holds this to transformers."""

from fnmatch import fnmatchcase


def _class_by_type(listing: str) -> dict[str, str]:
    """Read `Class: type type ...`, where a class is written without `Tokenizer`."""
    classes, name = {}, ""
    for word in listing.split():
        if word == "generic:":
            name = "TokenizersBackend"
        elif word.endswith(":"):
            name = word.removesuffix(":") + "Tokenizer"
        else:
            classes[word] = name
    return classes


CLASS_BY_TYPE = _class_by_type("""
    Albert: albert yoso
    Bart: florence2
    Barthez: barthez
    Bartpho: bartpho
    Bert: align bark bert blip bros chinese_clip convbert distilbert electra ernie flava git
        grounding-dino layoutlm megatron-bert mm-grounding-dino nezha nomic_bert qdqbert realm
        retribert squeezebert tvp vilt visual_bert
    BertGeneration: bert-generation
    BertJapanese: bert-japanese
    Bertweet: bertweet
    BigBird: big_bird
    BioGpt: biogpt
    Blenderbot: blenderbot
    BlenderbotSmall: blenderbot-small
    ByT5: byt5
    Camembert: camembert
    Canine: canine
    CLIP: aimv2 clip clipseg groupvit omdet-turbo oneformer owlv2 owlvit sam3 sam3_video xclip
    Clvp: clvp
    CodeLlama: code_llama
    Cohere: aya_vision cohere cohere2
    Cpm: cpm
    CpmAnt: cpmant
    CTRL: ctrl
    Deberta: deberta
    DebertaV2: deberta-v2
    Dia: dia
    DPRQuestionEncoder: dpr
    Ergo: ergo
    Esm: esm
    Esmc: esmc esmfold2
    Flaubert: flaubert
    FNet: fnet
    FSMT: fsmt
    Funnel: funnel
    Gemma: diffusion_gemma gemma gemma2 gemma3 gemma3_text gemma3n gemma3n_text recurrent_gemma
        shieldgemma2 t5gemma zaya
    generic: EvollaModel arctic aria beam bigbird_pegasus canary chatlm cohere_asr ernie4_5
        ernie4_5_moe flex_olmo fuyu glm glm4 glm4_moe glm4_moe_lite glm4v glm4v_moe glm_image
        glmasr got_ocr2 gpt_bigcode gradium_phonon_tts granite granitemoe granitemoehybrid
        granitemoeshared h2ovl_chat hyperclovax hyperclovax_vlm internlm2 internlm3 iquestcoder
        jamba kimi_k25 kimi_linear kosmos-2 llava llava_next mimo_v2_flash minicpm3 minicpm_ocr
        minicpmv minicpmv4_6 minicpmv4_7 minimax_m2 ministral ministral3 mistral mistral3
        mistral_large4 mixtral modernbert modernbert-decoder molmo molmo2 nemo_speechlm nemotron
        nvfp4 nystromformer olmo2 olmo3 olmo_hybrid omniasr opencua openvla paddleocr_vl
        pegasus_x persimmon phi3 phi3_v phimoe pix2struct pixtral pocket_tts smolvlm stablelm
        step3_vl umt5 vipllava voxtral voxtral_realtime xlm-roberta-xl
    GPT2: blip-2 codegen dbrx emu3 gpt2 gpt_neo gptj hyperclovax_vision_v2 instructblip
        instructblipvideo jais2 opt phi starcoder2
    GPTNeoX: falcon_mamba gpt_neox mamba mamba2 mpt olmo olmoe rwkv xlstm
    GPTNeoXJapanese: gpt_neox_japanese
    GPTSw3: gpt-sw3
    Herbert: herbert
    Lasr: lasr_ctc lasr_encoder
    LayoutLMv2: layoutlmv2
    LayoutLMv3: layoutlmv3
    LayoutXLM: layoutxlm
    LED: led
    Llama: idefics idefics2
    Luke: luke
    Lxmert: lxmert
    M2M100: m2m_100
    Marian: marian
    MarkupLM: markuplm
    MBart: mbart
    MBart50: mbart50
    Mgpstr: mgp-str
    MLuke: mluke
    MobileBert: mobilebert
    MPNet: mpnet
    Mvp: mvp
    MyT5: myt5
    Nllb: nllb nllb-moe
    Nougat: nougat pp_formulanet
    OpenAIGPT: openai-gpt
    Parakeet: granite_speech5_ctc nemotron3_5_asr nemotron_asr_streaming omniasr_ctc
        parakeet_ctc parakeet_rnnt parakeet_tdt
    Pegasus: pegasus
    Perceiver: perceiver
    Phobert: phobert
    PLBart: plbart
    ProphetNet: prophetnet
    Qwen2: audioflamingo3 colqwen2 cosmos3_omni dots3_note fun_asr_nano hunyuan_vl internvl
        lighton_ocr llava_onevision1_5 moss_transcribe_diarize ovis2 qianfan_ocr qwen2
        qwen2_5_omni qwen2_5_vl qwen2_audio qwen2_moe qwen2_vl qwen3 qwen3_asr qwen3_moe
        qwen3_next qwen3_omni_moe qwen3_vl qwen3_vl_moe vibevoice
    Qwen3_5: qwen3_5 qwen3_5_moe qwen3_5_moe_text qwen3_5_text qwen4 qwen4_exp qwen4_moe
        qwen4_moe_text qwen4_text
    Rag: rag
    Reformer: reformer
    RemBert: rembert
    Roberta: bart bridgetower clap data2vec-text ibert lilt longformer mega mra roberta
        roberta-prelayernorm
    RoCBert: roc_bert
    RoFormer: roformer
    SeamlessM4T: seamless_m4t seamless_m4t_v2
    Siglip: siglip
    Siglip2: siglip2
    Speech2Text: speech_to_text
    SpeechT5: speecht5
    Splinter: splinter
    T5: mt5 musicgen musicgen_melody switch_transformers t5
    Tapas: tapas
    Tipsv2: tipsv2
    Udop: udop
    VideoPrism: videoprism
    Vits: vits
    Wav2Vec2CTC: data2vec-audio hubert unispeech unispeech-sat wav2vec2 wav2vec2-bert
        wav2vec2-conformer
    Wav2Vec2PhonemeCTC: wav2vec2_phoneme
    Whisper: whisper
    XGLM: xglm
    XLM: xlm
    XLMRoberta: gte jina_embeddings_v3 metaclip_2 trocr xlm-roberta xmod
    XLNet: xlnet
""")

# What transformers 4 chose, where that differs or version 5 has no entry.
V4_CLASS_BY_TYPE = CLASS_BY_TYPE | _class_by_type("""
    Albert: nystromformer
    Bart: bart
    Bloom: bloom
    CodeGen: codegen phi
    ConvBert: convbert
    DistilBert: distilbert
    Electra: electra
    ErnieM: ernie_m
    Gemma: siglip2
    generic: bitnet blt csm falcon gpt_oss helium kosmos-2.5 moonshine moshi smollm3
    GPT2: exaone4 flex_olmo gpt_bigcode granite granitemoe granitemoehybrid granitemoeshared
        minimax olmo3
    GPTNeoX: olmo2 stablelm
    GPTSanJapanese: gptsan-japanese
    Jukebox: jukebox
    LayoutLM: layoutlm
    LayoutLMv3: lilt
    Llama: arcee aria chameleon colpali deepseek_v2 deepseek_v3 deepseek_vl deepseek_vl_hybrid
        diffllama ernie4_5 ernie4_5_moe idefics3 jamba janus jetmoe llama llama4 llama4_text
        llava llava_next llava_next_video llava_onevision ministral mistral mistral3 mixtral
        mllama paligemma persimmon phi3 phimoe video_llava vipllava zamba zamba2
    Longformer: longformer
    MT5: mt5
    Parakeet: parakeet
    Pegasus: bigbird_pegasus pegasus_x
    Realm: realm
    RetriBert: retribert
    Speech2Text2: speech_to_text_2
    SqueezeBert: squeezebert
    T5: longt5 pix2struct umt5
    Tapex: tapex
    TransfoXL: transfo-xl
    XLMProphetNet: xlm-prophetnet
    XLMRoberta: kosmos-2 xlm-roberta-xl
""")

# For these types version 5 overrules the class that a config declares.
DISTRUSTED_TYPES = frozenset(
    """
    arctic chatlm cohere_asr ernie4_5 ernie4_5_moe fuyu h2ovl_chat hyperclovax
    hyperclovax_vision_v2 hyperclovax_vlm internlm2 internlm3 iquestcoder jamba llava llava_next
    minicpm3 minicpmv minimax_m2 modernbert modernbert-decoder molmo molmo2 nemotron nvfp4
    opencua openvla paddleocr_vl phi3 phi3_v phimoe qwen2 qwen3_5 qwen3_5_moe qwen3_5_moe_text
    qwen4_exp siglip2 smolvlm step3_vl vipllava
    """.split()  # noqa: SIM905
)

# Repositories that version 5 loads with the generic class, whatever they declare.
GENERIC_REPOSITORIES = (
    "deepseek-ai/deepseek-r1-distill-llama-*",
    "deepseek-ai/deepseek-coder-*",
    "allenai/dolma2-tokenizer",
    "google/umt5-small",
    "naver-clova-ix/donut-*",
    "salesforce/blip2-opt-*",
    "salesforce/blip2-flan-t5-*",
    "salesforce/instructblip-flan-t5-*",
    "stepfun-ai/step-3.7-*",
)


def is_loaded_as_generic(hub_id: str | None) -> bool:
    """Return whether version 5 picks the generic class for a repository because of its name."""
    return bool(hub_id and any(fnmatchcase(hub_id.lower(), each) for each in GENERIC_REPOSITORIES))
