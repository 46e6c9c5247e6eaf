"""The model types that transformers 5.27 has and 4.57 lacks, even as a part of another model.

A test compares the list with both versions.
"""

_NAMES = """
    afmoe apertus1p5 apertus1p5_text apertus1p5_vision_tokenizer audioflamingo3
    audioflamingo3_encoder axk1 axk2 bailing_hybrid beam canary canary_decoder chmv2 cohere2_moe
    cohere_asr cohere_asr_v2 cohere_asr_v2_alignment_head cohere_asr_v2_decoder
    cohere_asr_v2_encoder cohere_compass cohere_compass_text cohere_compass_vision colmodernvbert
    cosmos3_edge cosmos3_edge_text cosmos3_edge_vision cosmos3_omni cwm deepseek_ocr2
    deepseek_ocr2_encoder deepseek_ocr2_sam_vision_model deepseek_ocr2_text deepseek_ocr2_vision
    deepseek_v32 deepseek_v4 deimv2 diffusion_gemma diffusion_gemma_text dory dots3_note
    dots3_note_audio_encoder dots3_note_text dots3_note_vision_encoder edgetam_mask_decoder
    edgetam_prompt_encoder edgetam_video_mask_decoder edgetam_video_prompt_encoder embedding_gemma2
    embedding_gemma2_text eomt_dinov3 ergo ernie4_5_vl_moe ernie4_5_vl_moe_text
    ernie4_5_vl_moe_vision esmc esmfold2 eurobert exaone exaone4_5 exaone4_5_vision exaone_moe
    fast_vlm fastspeech2_conformer_hifigan flint fun_asr_nano fun_asr_nano_encoder gemma4
    gemma4_assistant gemma4_audio gemma4_text gemma4_unified gemma4_unified_assistant
    gemma4_unified_audio gemma4_unified_text gemma4_unified_vision gemma4_vision glm46v
    glm4_moe_lite glm4v_moe_vision glm4v_vision glm5_next glm5_next_text glm5_next_vision glm_image
    glm_image_text glm_image_vision glm_image_vqmodel glm_moe_dsa glm_ocr glm_ocr_text
    glm_ocr_vision glmasr glmasr_encoder glmga got_ocr2_vision gradium_phonon_tts granite4_vision
    granite4_vision_text granite_docling granite_docling_text granite_docling_vision
    granite_speech5_ctc granite_speech5_encoder granite_speech_plus granite_speech_plus_encoder
    granite_swa granitemoe_swa gte higgs_audio_v2 higgs_audio_v2_tokenizer hrm_text hunyuan_vl
    hunyuan_vl_text hunyuan_vl_vision hy_v3 hy_v4 hy_v4_vl hy_v4_vl_text hy_v4_vl_vision hyperclovax
    hyperclovax_vision_v2 inkling2 inkling2_loop inkling2_loop_text inkling2_text inkling2_vision
    inkling_audio inkling_mm_model inkling_text inkling_vision internlm3 iquestcoder jais2 jev
    jina_embeddings_v3 kimi_k25 kimi_k25_vision kimi_linear kolibri1 kolibri1_1 laguna lara_mini
    lasr_ctc lasr_encoder layoutxlm lfm2_moe lfm3 lfm3_vl lfm3_vl_vision lighton_ocr liquid_codec
    liquid_codec_decoder liquid_codec_encoder llava_onevision1_5 llava_onevision1_5_vision lw_detr
    lw_detr_vit mellum mimi_decoder mimi_encoder mimo_v2_flash minicpm3 minicpm5_moe minicpm_ocr
    minicpm_ocr_vision minicpmv4_6 minicpmv4_6_vision minicpmv4_7 minicpmv4_7_vision minimax_m2
    minimax_m3_vl minimax_m3_vl_text minimax_m3_vl_vision ministral3 mistral4 mistral_large4
    mistral_large4_text modernvbert molmo2 molmo2_adapter molmo2_text molmo2_vision molmo3
    molmo3_adapter molmo3_text molmo3_vision moonshine_streaming moonshine_streaming_encoder
    moss_transcribe_diarize moss_transcribe_diarize_audio muse_glimmer muse_glimmer_assistant
    muse_glimmer_text muse_glimmer_vision muse_spark muse_spark_audio muse_spark_text
    muse_spark_vision musicflamingo nanochat nemo_speechlm nemotron3_5_asr
    nemotron3_5_transcribe_asr_audio nemotron3_5_transcribe_audio
    nemotron3_5_transcribe_word_timestamp nemotron3_diarization nemotron3_diarization_audio
    nemotron_asr_streaming nemotron_asr_streaming_encoder nemotron_h nemotron_h_omni neomme neucodec
    nomic_bert olmo_hybrid omniasr omniasr_audio omniasr_ctc openai_privacy_filter ovis2_5
    ovis2_5_vision ovis2_vision paddleocr_vl paddleocr_vl_text paddleocr_vl_vision parakeet_rnnt
    parakeet_tdt param2moe pe_audio pe_audio_encoder pe_audio_video pe_audio_video_encoder pe_video
    pe_video_encoder pi0 pi05 pixio pocket_tts pocket_tts_audio_tokenizer
    pocket_tts_audio_tokenizer_decoder pocket_tts_audio_tokenizer_encoder pp_chart2table
    pp_chart2table_vision pp_doclayout_v2 pp_doclayout_v3 pp_doclayout_v4 pp_formulanet
    pp_formulanet_text pp_formulanet_vision pp_lcnet pp_lcnet_v3 pp_lcnet_v4 pp_ocrv5_mobile_det
    pp_ocrv5_mobile_rec pp_ocrv5_server_det pp_ocrv5_server_rec pp_ocrv6_medium_det
    pp_ocrv6_small_det pp_ocrv6_small_rec pp_ocrv6_tiny_rec qianfan_ocr qianfan_ocr_vision
    qwen2_5_vl_vision qwen2_vl_vision qwen3_5 qwen3_5_moe qwen3_5_moe_text qwen3_5_moe_vision
    qwen3_5_text qwen3_5_vision qwen3_asr qwen3_asr_encoder qwen3_vl_moe_vision qwen3_vl_vision
    qwen4 qwen4_exp qwen4_exp_text qwen4_exp_vision qwen4_moe qwen4_moe_text qwen4_moe_vision
    qwen4_text qwen4_vision radio rf_detr rf_detr_dinov2 sam2_mask_decoder sam2_prompt_encoder
    sam2_video_mask_decoder sam2_video_prompt_encoder sam3 sam3_detr_decoder sam3_detr_encoder
    sam3_geometry_encoder sam3_lite_text sam3_lite_text_detr_decoder sam3_lite_text_detr_encoder
    sam3_lite_text_geometry_encoder sam3_lite_text_mask_decoder sam3_lite_text_text_model
    sam3_mask_decoder sam3_tracker sam3_tracker_mask_decoder sam3_tracker_prompt_encoder
    sam3_tracker_video sam3_tracker_video_mask_decoder sam3_tracker_video_prompt_encoder sam3_video
    sam3_vision_model sam3_vit_model sam_hq_mask_decoder sam_hq_prompt_encoder sam_mask_decoder
    sam_prompt_encoder sapiens2 sapiens2_head sarvam_mla sarvam_moe slanet slanext slanext_vision
    solar_open speecht5_hifigan step3p5 step3p5_vision step3p7 t5gemma2 t5gemma2_decoder
    t5gemma2_encoder t5gemma2_text timesfm2_5 tipsv2 tipsv2_dpt tipsv2_text_model
    tipsv2_vision_model ultrabert ultravbert unlimited_ocr unlimited_ocr_sam_vision_model
    unlimited_ocr_text unlimited_ocr_vision unlimited_ocr_vision_encoder uvdoc uvdoc_backbone
    vibevoice vibevoice_acoustic_tokenizer vibevoice_acoustic_tokenizer_decoder
    vibevoice_acoustic_tokenizer_encoder vibevoice_asr vibevoice_diffusion video_llama_3
    video_llama_3_vision videomt videoprism videoprism_text_model videoprism_vision_model
    voxtral_realtime voxtral_realtime_encoder voxtral_realtime_text wavtokenizer
    wavtokenizer_encoder weathernext2 xcodec2 youtu zaya
"""
NEW_IN_5 = frozenset(_NAMES.split())
