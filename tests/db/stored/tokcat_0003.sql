BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('tokcat_0003');
CREATE TABLE alias (
	name TEXT NOT NULL, 
	model_id INTEGER NOT NULL, 
	way BLOB, 
	CONSTRAINT pk_alias PRIMARY KEY (name), 
	CONSTRAINT fk_alias_model_id FOREIGN KEY(model_id) REFERENCES model (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
CREATE TABLE base_comparison (
	model_id INTEGER NOT NULL, 
	base_id INTEGER, 
	path BLOB, 
	digest BLOB, 
	CONSTRAINT pk_base_comparison PRIMARY KEY (model_id), 
	CONSTRAINT fk_base_comparison_model_id FOREIGN KEY(model_id) REFERENCES model (id) ON DELETE CASCADE, 
	CONSTRAINT fk_base_comparison_base_id FOREIGN KEY(base_id) REFERENCES model (id) ON DELETE SET NULL
);
INSERT INTO "base_comparison" VALUES(11,1,NULL,X'6212C9FA13B616AB9490385C13448B4F');
CREATE TABLE decoded (
	"key" BLOB NOT NULL, 
	vocabulary TEXT, 
	merges TEXT, 
	notes BLOB NOT NULL, spare BLOB, 
	CONSTRAINT pk_decoded PRIMARY KEY ("key"), 
	CONSTRAINT fk_decoded_merges FOREIGN KEY(merges) REFERENCES merge_list (fingerprint) ON DELETE CASCADE, 
	CONSTRAINT fk_decoded_vocabulary FOREIGN KEY(vocabulary) REFERENCES vocabulary (fingerprint) ON DELETE CASCADE
);
INSERT INTO "decoded" VALUES(X'C285C8E40C62506F5B29B698EF1F108AB73363767FF00BD8','6a5903f88ca9708f20f6140d1111fd85',NULL,X'5B5B5D2C6E756C6C5D',NULL);
INSERT INTO "decoded" VALUES(X'C285C8E40C62506F6FEA98E12D4586F2D1164E9800989B8E',NULL,'909bca7e200c9263ad077417bba77383',X'5B5B5D2C6E756C6C5D',NULL);
INSERT INTO "decoded" VALUES(X'C285C8E40C62506FF83338C16FA67E0796DE9F308DC8643E','6a5903f88ca9708f20f6140d1111fd85','909bca7e200c9263ad077417bba77383',X'5B5B5D2C5B22425045222C7B2274797065223A22425045222C2264726F706F7574223A6E756C6C2C22756E6B5F746F6B656E223A6E756C6C2C22636F6E74696E75696E675F737562776F72645F707265666978223A6E756C6C2C22656E645F6F665F776F72645F737566666978223A6E756C6C2C22667573655F756E6B223A66616C73652C22627974655F66616C6C6261636B223A66616C73652C2269676E6F72655F6D6572676573223A66616C73657D2C6E756C6C5D5D',NULL);
INSERT INTO "decoded" VALUES(X'C285C8E40C62506F312E76E8A9837F85536FAF3CA849CDD2',NULL,'909bca7e200c9263ad077417bba77383',X'5B5B5D2C5B66616C73652C66616C73655D5D',NULL);
INSERT INTO "decoded" VALUES(X'C285C8E40C62506F78196F89A249135873C9166E317F9A8D','6a5903f88ca9708f20f6140d1111fd85',NULL,X'5B5B5D2C6E756C6C5D',NULL);
INSERT INTO "decoded" VALUES(X'C285C8E40C62506F85AD61151F639FD15B704E0957AC9252','14681ceaf99cf89659909e8ba3f16e7b',NULL,X'5B5B5D2C6E756C6C5D',NULL);
INSERT INTO "decoded" VALUES(X'C285C8E40C62506FB36063D9529F7E6A5334E84C34AEC94B',NULL,'539b6d3d0dcc85d77488435b7d98ed19',X'5B5B5D2C6E756C6C5D',NULL);
INSERT INTO "decoded" VALUES(X'C285C8E40C62506F7F23036BB7235BAE752A76150673DBD5','14681ceaf99cf89659909e8ba3f16e7b','539b6d3d0dcc85d77488435b7d98ed19',X'5B5B5D2C5B22425045222C7B2274797065223A22425045222C2264726F706F7574223A6E756C6C2C22756E6B5F746F6B656E223A6E756C6C2C22636F6E74696E75696E675F737562776F72645F707265666978223A6E756C6C2C22656E645F6F665F776F72645F737566666978223A6E756C6C2C22667573655F756E6B223A66616C73652C22627974655F66616C6C6261636B223A66616C73652C2269676E6F72655F6D6572676573223A66616C73657D2C6E756C6C5D5D',NULL);
INSERT INTO "decoded" VALUES(X'C285C8E40C62506F4A1679659D4A769F9456985A0F7058C8','c519e3677acb6de959b4e47559eaf488',NULL,X'5B5B5D2C6E756C6C5D',NULL);
INSERT INTO "decoded" VALUES(X'C285C8E40C62506FB216182890B4545D4A852F43CCE505E1',NULL,NULL,X'5B5B5D2C6E756C6C5D',X'96D9206262386333306133306633323633373434653437626631316134306531343132C41E3C7C696D5F656E647C3EFF3C7C696D5F73746172747C3EFF3C7061643EFFC40A93CD7D00CD7D01CD7D02C0C0C0');
INSERT INTO "decoded" VALUES(X'C285C8E40C62506FAC1E15EE23D655DC949E26ABF4B399F7',NULL,NULL,X'5B5B5D2C6E756C6C5D',X'96D9206262386333306133306633323633373434653437626631316134306531343132C41E3C7C696D5F656E647C3EFF3C7C696D5F73746172747C3EFF3C7061643EFFC40A93CD7D00CD7D01CD7D02C0C0C0');
CREATE TABLE event (
	id INTEGER NOT NULL, 
	model TEXT NOT NULL, 
	time TEXT NOT NULL, 
	is_dated BOOLEAN NOT NULL, 
	change TEXT NOT NULL, 
	summary TEXT NOT NULL, 
	path TEXT NOT NULL, 
	revision TEXT, 
	ended INTEGER, 
	CONSTRAINT pk_event PRIMARY KEY (id)
);
INSERT INTO "event" VALUES(1,'acme/heron-base','2026-12-31T20:36:22Z',1,'added','60 tokens, pad id 0','/examples/acme/heron-base',NULL,NULL);
INSERT INTO "event" VALUES(2,'acme/heron-chat','2026-12-31T20:36:22Z',1,'added','62 tokens, pad id 2','/examples/acme/heron-chat',NULL,NULL);
INSERT INTO "event" VALUES(3,'acme/heron-mini','2026-12-31T20:36:22Z',1,'added','60 tokens, pad id 0','/examples/acme/heron-mini',NULL,NULL);
INSERT INTO "event" VALUES(4,'acme/heron-v2','2026-12-31T20:36:22Z',1,'added','60 tokens, pad id 0','/examples/acme/heron-v2',NULL,NULL);
INSERT INTO "event" VALUES(5,'acme/wren-encoder','2026-12-31T20:36:22Z',1,'added','24 tokens, pad id 0','/examples/acme/wren-encoder',NULL,NULL);
INSERT INTO "event" VALUES(6,'community/heron-reupload','2026-12-31T20:36:22Z',1,'added','62 tokens, pad id 2','/examples/community/heron-reupload',NULL,NULL);
INSERT INTO "event" VALUES(7,'community/heron-tutor','2026-12-31T20:36:22Z',1,'added','62 tokens, pad id 0','/examples/community/heron-tutor',NULL,NULL);
INSERT INTO "event" VALUES(8,'community/kestrel-clone','2026-12-31T20:36:22Z',1,'added','vocabulary size unknown, pad id unknown','/examples/community/kestrel-clone',NULL,NULL);
INSERT INTO "event" VALUES(9,'loose/plover','2026-12-31T20:36:22Z',1,'added','vocabulary size unknown, pad id 2','/examples/loose/plover.txt',NULL,NULL);
INSERT INTO "event" VALUES(10,'loose/tern_added_tokens','2026-12-31T20:36:22Z',1,'added','vocabulary size unknown, pad id unknown','/examples/loose/tern_added_tokens.json',NULL,NULL);
INSERT INTO "event" VALUES(11,'runs/summary-lora','2026-12-31T20:36:22Z',1,'added','61 tokens, pad id 60','/examples/runs/summary-lora',NULL,NULL);
INSERT INTO "event" VALUES(12,'runs/support-bot/checkpoint-1000','2026-12-31T20:36:22Z',1,'added','66 tokens, pad id 0','/examples/runs/support-bot/checkpoint-1000',NULL,NULL);
INSERT INTO "event" VALUES(13,'runs/support-bot/checkpoint-500','2026-12-31T20:36:22Z',1,'added','66 tokens, pad id 0','/examples/runs/support-bot/checkpoint-500',NULL,NULL);
INSERT INTO "event" VALUES(14,'acme/heron-chat','2026-12-31T20:36:22Z',1,'changed','pad id 2 → 0','/examples/acme/heron-chat',NULL,1);
CREATE TABLE long_text (
	id INTEGER NOT NULL, 
	digest BLOB NOT NULL, 
	text TEXT NOT NULL, 
	CONSTRAINT pk_long_text PRIMARY KEY (id), 
	CONSTRAINT uq_long_text_digest UNIQUE (digest)
);
INSERT INTO "long_text" VALUES(1,X'BCF9806D8EEDF3A9551ABD28AD34E829','{"tokenizers":{"model.type":"BPE","normalizer":[],"pre_tokenizer":[{"behavior":"Isolated","invert":false,"pattern":{"Regex":"''s|''t|''re|''ve|''m|''ll|''d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+"},"type":"Split"},{"type":"ByteLevel"}],"wrapping":[[],[]]},"transformers 4":{"model.type":"BPE","normalizer":[],"pre_tokenizer":[{"behavior":"Isolated","invert":false,"pattern":{"Regex":"''s|''t|''re|''ve|''m|''ll|''d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+"},"type":"Split"},{"type":"ByteLevel"}],"wrapping":[[],[]]},"transformers 5":{"model.type":"BPE","normalizer":[],"pre_tokenizer":[{"behavior":"Isolated","invert":false,"pattern":{"Regex":"''s|''t|''re|''ve|''m|''ll|''d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+"},"type":"Split"},{"type":"ByteLevel"}],"wrapping":[[],[]]}}');
INSERT INTO "long_text" VALUES(2,X'27C314D189E98320D6E215DD14ACD6EA','{"tokenizers":{"model.type":"BPE","normalizer":[],"pre_tokenizer":[{"behavior":"Isolated","invert":false,"pattern":{"Regex":"''s|''t|''re|''ve|''m|''ll|''d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+"},"type":"Split"},{"type":"ByteLevel"}],"wrapping":[[],[]]},"transformers 4":{"added tokens":{"</s>":{"id":0,"lstrip":false,"normalized":false,"rstrip":false,"single_word":false}},"model.type":"BPE","normalizer":[],"pre_tokenizer":[{"behavior":"Isolated","invert":false,"pattern":{"Regex":"''s|''t|''re|''ve|''m|''ll|''d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+"},"type":"Split"},{"type":"ByteLevel"}],"wrapping":[[],[]]},"transformers 5":{"model.type":"BPE","normalizer":[],"pre_tokenizer":[{"behavior":"Isolated","invert":false,"pattern":{"Regex":"''s|''t|''re|''ve|''m|''ll|''d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+"},"type":"Split"},{"type":"ByteLevel"}],"wrapping":[[],[]]}}');
INSERT INTO "long_text" VALUES(3,X'44A492C3E3AFFB4354DC73AB48BBE7FD','{%- for message in messages %}
{{- ''<|im_start|>'' + message[''role''] + ''\n'' + message[''content''] + ''<|im_end|>\n'' }}
{%- endfor %}
{%- if add_generation_prompt %}
{{- ''<|im_start|>assistant\n'' }}
{%- endif %}
');
INSERT INTO "long_text" VALUES(4,X'2A319C6E0508B2C79B93244CD1530202','{"merges.txt":{"merges":null},"transformers 4":{"model.type":"BPE","normalizer":[],"pre_tokenizer":[{"behavior":"Isolated","invert":false,"pattern":{"Regex":"''s|''t|''re|''ve|''m|''ll|''d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+"},"type":"Split"},{"type":"ByteLevel"}],"wrapping":[[],[]]},"transformers 5":{"model.type":"BPE","normalizer":[],"pre_tokenizer":[{"behavior":"Isolated","invert":false,"pattern":{"Regex":"''s|''t|''re|''ve|''m|''ll|''d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+"},"type":"Split"},{"type":"ByteLevel"}],"wrapping":[[],[]]},"vocab.json":{"tokens":null}}');
INSERT INTO "long_text" VALUES(5,X'9BB609C6AA401B762418F3D1DF5E5EAA','{"transformers 4":{"model.continuing_subword_prefix":"##","model.max_input_chars_per_word":100,"model.type":"WordPiece","model.unk_token":"[UNK]","normalizer":[{"clean_text":true,"handle_chinese_chars":true,"lowercase":true,"strip_accents":true,"type":"BertNormalizer"}],"pre_tokenizer":[{"type":"BertPreTokenizer"}],"wrapping":[[2],[3]]},"transformers 5":{"model.continuing_subword_prefix":"##","model.max_input_chars_per_word":100,"model.type":"WordPiece","model.unk_token":"[UNK]","normalizer":[{"clean_text":true,"handle_chinese_chars":true,"lowercase":true,"strip_accents":true,"type":"BertNormalizer"}],"pre_tokenizer":[{"type":"BertPreTokenizer"}],"wrapping":[[2],[3]]},"vocab.txt":{"tokens":null}}');
INSERT INTO "long_text" VALUES(6,X'4AED51187BBB949534D37A95361B5FCF','{%- for message in messages if message[''role''] in (''user'', ''assistant'') %}
{{- ''<|im_start|>'' + message[''role''] + ''\n'' + message[''content''] + ''<|im_end|>\n'' }}
{%- endfor %}
{%- if add_generation_prompt %}
{{- ''<|im_start|>assistant\n'' }}
{%- endif %}
');
INSERT INTO "long_text" VALUES(7,X'BBB437E93662150D27B69907C46A5B33','{"transformers 4":{"built from":"no file","class":"TokenizersBackend","unk_token":null,"unseen":"tokenizer.json is a Git LFS pointer","wrapping":"as TokenizersBackend decides"},"transformers 5":{"built from":"no file","class":"TokenizersBackend","unk_token":null,"unseen":"tokenizer.json is a Git LFS pointer","wrapping":"as TokenizersBackend decides"}}');
INSERT INTO "long_text" VALUES(8,X'179EE2F348072879C84D5DBE0417D670','{"transformers 4":{"built from":"no file","class":"TokenizersBackend","unk_token":"<unk>","unseen":"no file says how text is split","wrapping":"as TokenizersBackend decides"},"transformers 5":{"built from":"no file","class":"TokenizersBackend","unk_token":"<unk>","unseen":"no file says how text is split","wrapping":"as TokenizersBackend decides"}}');
INSERT INTO "long_text" VALUES(9,X'86A6067B76D5B0139F2E5F1F2FF16442','{"transformers 5":{"built from":"no file","class":"TokenizersBackend","unk_token":null,"unseen":"no file says how text is split","wrapping":"as TokenizersBackend decides"}}');
INSERT INTO "long_text" VALUES(10,X'AF2776B4F7ABC1DCE8D4070A301E95DC','{"columns":{"tokenizer_class":"PreTrainedTokenizerFast","loaded_class":"TokenizersBackend","model_type":"llama","is_gguf":false,"vocabulary_source":"tokenizer.json","padding_side":"right","embedding_rows_source":"config.json","algorithm":"BPE","lowercases":false,"adds_bos":false,"adds_eos":false,"vocabulary":"6a5903f88ca9708f20f6140d1111fd85"},"declared_ids":[{"file":"config.json","role":"bos","id":1,"key":"bos_token_id"},{"file":"config.json","role":"eos","id":61,"key":"eos_token_id"},{"file":"config.json","role":"pad","id":0,"key":"pad_token_id"},{"file":"generation_config.json","role":"bos","id":1,"key":"bos_token_id"},{"file":"generation_config.json","role":"eos","id":61,"key":"eos_token_id"},{"file":"generation_config.json","role":"eos","id":2,"key":"eos_token_id"},{"file":"generation_config.json","role":"pad","id":0,"key":"pad_token_id"}],"templates":[["default","chat_template.jinja"]],"formats":[{"format":"7f66be49cf22","system":"kept","tools":"dropped","tool_calls":"dropped","tool_results":"kept","reasoning":"kept","earlier_reasoning":"kept","reasoning_content":"dropped","system_in_training":"kept","adds_system_prompt":false,"needs_parts":false,"needs_string_arguments":false,"user_start":"<|im_start|>user\n","assistant_start":"<|im_start|>assistant\n","assistant_end":"<|im_end|>\n","why_unknown":null}],"stop_tokens":[{"runtime":"transformers","id":2,"token":"</s>","source":"generation_config.json"},{"runtime":"transformers","id":61,"token":"<|im_end|>","source":"generation_config.json"},{"runtime":"vllm","id":2,"token":"</s>","source":"generation_config.json"},{"runtime":"vllm","id":61,"token":"<|im_end|>","source":"generation_config.json"}]}');
INSERT INTO "long_text" VALUES(11,X'66A723C178A7383FA3FEE5E3725C0A68','{"vocab_size":62,"model_max_length":2048,"embedding_rows":64,"config_vocab_size":64}');
INSERT INTO "long_text" VALUES(12,X'DE561A6192258D489139E3EF29940D05','{"rule":"config-id-mismatch","severity":"warning","file":"config.json","key":"pad_token_id","message":"pad_token_id is 0 (<pad>) in config.json and generation_config.json, but the tokenizer''s pad is 2 (</s>). The model treats the wrong token as padding.","fix":"set \"pad_token_id\" to 2 in config.json and generation_config.json","fixable":"unsafe"}');
INSERT INTO "long_text" VALUES(13,X'77B4E75854E9D941A8DC4CDAC9C6969E','{"rule":"token-id-conflict","severity":"warning","file":"tokenizer_config.json","key":"added_tokens_decoder","message":"</s> has id 0 in tokenizer_config.json but 2 in tokenizer.json. transformers and tokenizers go by tokenizer.json, but other programs may not.","fix":"give </s> only the id 2 in tokenizer_config.json","fixable":null}');
INSERT INTO "long_text" VALUES(14,X'1CF375BA7D57B95ABD2438299E3BAD7B','{"rule":"tool-calls-dropped","severity":"info","file":"chat_template.jinja","key":null,"message":"The chat template in chat_template.jinja drops an assistant''s tool_calls. A call becomes \"<|im_start|>assistant\\n<|im_end|>\\n\".","fix":"none is needed without tools; otherwise use a template that writes tool_calls, or write each call into the message''s content","fixable":null}');
INSERT INTO "long_text" VALUES(15,X'7B21BA316F9EBC67237BF712A5267300','{"name":"chat_template.jinja","kind":"chat_template","size":208,"sha256":"44a492c3e3affb4354dc73ab48bbe7fd6890baa04fd782835d4986b5e9120d2f"}');
INSERT INTO "long_text" VALUES(16,X'CC3D5CED652ED6389662447B89543A53','{"name":"config.json","kind":"model_config","size":244,"sha256":"78dc36eb997e2e7fb5aded91ec89a5b01c9133a813c9d097c72e664c059b28cb"}');
INSERT INTO "long_text" VALUES(17,X'5B3857D363DBD70D5501CEFEAE344A12','{"name":"generation_config.json","kind":"generation_config","size":127,"sha256":"fcad32f8738d734eeb60ed30a8e2cba4a98a8302f88f44a0def4fe96f3b01b48"}');
INSERT INTO "long_text" VALUES(18,X'99345BB25AC56E1BE6B89FC019DD83B3','{"name":"tokenizer.json","kind":"tokenizer_json","size":3018,"sha256":"b2cf7188ea5358f8d984ff600e47510228aa74166ac043570c7418f2cf6c2f85"}');
INSERT INTO "long_text" VALUES(19,X'6E4DB8EBBE1EC02439DBFF8B5876B387','{"name":"tokenizer_config.json","kind":"tokenizer_config","size":1289,"sha256":"fc0eefba023b10dd2c2b0cb4ea5fcf39bd3143b8a2c9209848654998be17622d"}');
CREATE TABLE merge_list (
	fingerprint TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	compressed BLOB NOT NULL, 
	CONSTRAINT pk_merge_list PRIMARY KEY (fingerprint)
);
INSERT INTO "merge_list" VALUES('909bca7e200c9263ad077417bba77383',24,X'7801258CD10940210C0357C96A050585A2A0C25BC761DC2BC6BE9FB65CAE29C83C1B4B63A1C46D0F54660C8E480D8D266586864F79153ADB1A9292C6844987CB7FF8EF59E8214E19EE7C1F55955DFB02664E3DED');
INSERT INTO "merge_list" VALUES('539b6d3d0dcc85d77488435b7d98ed19',24,X'78012D8DD109C040084357C96A0795D31F0F5AA1EBDC30B757AAD20F1F9124C4E034C7A4427836A2300A9608A85070A71C193CDBF070B5C25BA1FABA624EFD838E8B914EDA55C4AA85893C7A33206D083FAB7542E1');
CREATE TABLE "model" (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	identity BLOB NOT NULL, 
	signature BLOB, 
	digest BLOB NOT NULL, 
	stale BOOLEAN NOT NULL, 
	path TEXT NOT NULL, 
	revision TEXT, 
	token_set_id INTEGER NOT NULL, 
	role_set_id INTEGER NOT NULL, 
	vocabulary TEXT, 
	merges TEXT, 
	tokenizer_class TEXT, 
	loaded_class TEXT, 
	model_type TEXT, 
	base_model TEXT, 
	vocab_size INTEGER, 
	why_incomplete TEXT, 
	vocabulary_source TEXT, 
	model_max_length INTEGER, 
	padding_side TEXT, 
	embedding_rows INTEGER, 
	embedding_rows_source TEXT, 
	config_vocab_size INTEGER, 
	algorithm TEXT, 
	lowercases BOOLEAN, 
	adds_bos BOOLEAN, 
	adds_eos BOOLEAN, 
	pad_token TEXT, 
	eos_token TEXT, 
	bos_token TEXT, 
	unk_token TEXT, 
	pad_id INTEGER, 
	eos_id INTEGER, 
	bos_id INTEGER, 
	unk_id INTEGER, 
	pad_status TEXT NOT NULL, 
	eos_status TEXT NOT NULL, 
	bos_status TEXT NOT NULL, 
	unk_status TEXT NOT NULL, is_gguf boolean not null default 0, unpadded_vocab_size integer, recipes_id integer references long_text (id), way BLOB, stamp INTEGER, endpoint text default '', 
	CONSTRAINT pk_model PRIMARY KEY (id), 
	CONSTRAINT fk_model_merges FOREIGN KEY(merges) REFERENCES merge_list (fingerprint), 
	CONSTRAINT fk_model_role_set_id FOREIGN KEY(role_set_id) REFERENCES role_set (id), 
	CONSTRAINT fk_model_token_set_id FOREIGN KEY(token_set_id) REFERENCES token_set (id), 
	CONSTRAINT fk_model_vocabulary FOREIGN KEY(vocabulary) REFERENCES vocabulary (fingerprint), 
	CONSTRAINT uq_model_identity_endpoint UNIQUE (identity, endpoint), 
	CONSTRAINT uq_model_name UNIQUE (name)
);
INSERT INTO "model" VALUES(1,'acme/heron-base',X'2F6578616D706C65732F61636D652F6865726F6E2D62617365',X'00',X'FE1E87CBED27A1C37B82497EA6070D0C',0,'/examples/acme/heron-base',NULL,1,1,'6a5903f88ca9708f20f6140d1111fd85','909bca7e200c9263ad077417bba77383','PreTrainedTokenizerFast','TokenizersBackend','llama',NULL,60,NULL,'tokenizer.json',2048,'right',64,'config.json',64,'BPE',0,0,0,'<pad>','</s>','<s>','<unk>',0,2,1,3,'known','known','known','known',0,NULL,1,NULL,NULL,'');
INSERT INTO "model" VALUES(2,'acme/heron-chat',X'2F6578616D706C65732F61636D652F6865726F6E2D63686174',X'00',X'FA8B2CC6614B312FF2AF98327FDC5583',0,'/examples/acme/heron-chat',NULL,6,5,'6a5903f88ca9708f20f6140d1111fd85','909bca7e200c9263ad077417bba77383','PreTrainedTokenizerFast','TokenizersBackend','llama',NULL,62,NULL,'tokenizer.json',2048,'right',64,'config.json',64,'BPE',0,0,0,'<pad>','<|im_end|>','<s>','<unk>',0,61,1,3,'known','known','known','known',0,NULL,1,NULL,NULL,'');
INSERT INTO "model" VALUES(3,'acme/heron-mini',X'2F6578616D706C65732F61636D652F6865726F6E2D6D696E69',X'00',X'3272B990200E05BAA397DD7D63915D36',0,'/examples/acme/heron-mini',NULL,3,1,'6a5903f88ca9708f20f6140d1111fd85','909bca7e200c9263ad077417bba77383','GPT2Tokenizer','GPT2Tokenizer','llama',NULL,60,NULL,'vocab.json',2048,'right',60,'config.json',60,'BPE',0,0,0,'<pad>','</s>','<s>','<unk>',0,2,1,3,'known','known','known','known',0,NULL,4,NULL,NULL,'');
INSERT INTO "model" VALUES(4,'acme/heron-v2',X'2F6578616D706C65732F61636D652F6865726F6E2D7632',X'00',X'0F0DD2755C5F0FDA78B4C591F4B2E03E',0,'/examples/acme/heron-v2',NULL,4,1,'14681ceaf99cf89659909e8ba3f16e7b','539b6d3d0dcc85d77488435b7d98ed19','PreTrainedTokenizerFast','TokenizersBackend','llama',NULL,60,NULL,'tokenizer.json',2048,'right',64,'config.json',64,'BPE',0,0,0,'<pad>','</s>','<s>','<unk>',0,2,1,3,'known','known','known','known',0,NULL,1,NULL,NULL,'');
INSERT INTO "model" VALUES(5,'acme/wren-encoder',X'2F6578616D706C65732F61636D652F7772656E2D656E636F646572',X'00',X'C15687C345AD95D2ABD7CB21751A7E57',0,'/examples/acme/wren-encoder',NULL,5,3,'c519e3677acb6de959b4e47559eaf488',NULL,'BertTokenizer','BertTokenizer','bert',NULL,24,NULL,'vocab.txt',128,'right',24,'config.json',24,'WordPiece',1,0,0,'[PAD]',NULL,NULL,'[UNK]',0,NULL,NULL,1,'known','none','none','known',0,NULL,5,NULL,NULL,'');
INSERT INTO "model" VALUES(6,'community/heron-reupload',X'2F6578616D706C65732F636F6D6D756E6974792F6865726F6E2D726575706C6F6164',X'00',X'65B2622BAB357C221E5849264629CEE3',0,'/examples/community/heron-reupload',NULL,6,4,'6a5903f88ca9708f20f6140d1111fd85','909bca7e200c9263ad077417bba77383','PreTrainedTokenizerFast','TokenizersBackend','llama',NULL,62,NULL,'tokenizer.json',2048,'right',64,'config.json',64,'BPE',0,0,0,'</s>','</s>','<s>','<unk>',2,2,1,3,'known','known','known','known',0,NULL,1,NULL,NULL,'');
INSERT INTO "model" VALUES(7,'community/heron-tutor',X'2F6578616D706C65732F636F6D6D756E6974792F6865726F6E2D7475746F72',X'00',X'01425A10045AA8BC4C69026595CDB448',0,'/examples/community/heron-tutor',NULL,6,5,'6a5903f88ca9708f20f6140d1111fd85','909bca7e200c9263ad077417bba77383','PreTrainedTokenizerFast','TokenizersBackend','llama',NULL,62,NULL,'tokenizer.json',2048,'right',64,'config.json',64,'BPE',0,0,0,'<pad>','<|im_end|>','<s>','<unk>',0,61,1,3,'known','known','known','known',0,NULL,1,NULL,NULL,'');
INSERT INTO "model" VALUES(8,'community/kestrel-clone',X'2F6578616D706C65732F636F6D6D756E6974792F6B65737472656C2D636C6F6E65',X'00',X'3B1EEE9C1D038DF1EEC58CB57C6B3970',0,'/examples/community/kestrel-clone',NULL,7,6,NULL,NULL,'PreTrainedTokenizerFast','TokenizersBackend',NULL,NULL,NULL,'tokenizer.json is a Git LFS pointer',NULL,NULL,'right',NULL,NULL,NULL,NULL,NULL,0,NULL,'<|pad|>','<|endoftext|>',NULL,NULL,NULL,NULL,NULL,NULL,'unknown','unknown','none','none',0,NULL,7,NULL,NULL,'');
INSERT INTO "model" VALUES(9,'loose/plover',X'2F6578616D706C65732F6C6F6F73652F706C6F7665722E747874',X'00',X'20343C21297A8B496326A0D5D28D3296',0,'/examples/loose/plover.txt',NULL,8,7,NULL,NULL,'PreTrainedTokenizerFast','TokenizersBackend',NULL,NULL,NULL,'the vocabulary is missing',NULL,512,'right',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'<pad>','</s>','<s>','<unk>',2,1,0,3,'known','known','known','known',0,NULL,8,NULL,NULL,'');
INSERT INTO "model" VALUES(10,'loose/tern_added_tokens',X'2F6578616D706C65732F6C6F6F73652F7465726E5F61646465645F746F6B656E732E6A736F6E',X'00',X'50A933BD8B37421D6069147004134D46',0,'/examples/loose/tern_added_tokens.json',NULL,9,8,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'the vocabulary is missing',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'unknown','unknown','unknown','unknown',0,NULL,9,NULL,NULL,'');
INSERT INTO "model" VALUES(11,'runs/summary-lora',X'2F6578616D706C65732F72756E732F73756D6D6172792D6C6F7261',X'00',X'5045C518489FBF257A3E8B503F8B6EC9',0,'/examples/runs/summary-lora',NULL,10,9,'6a5903f88ca9708f20f6140d1111fd85','909bca7e200c9263ad077417bba77383','PreTrainedTokenizerFast','TokenizersBackend',NULL,'acme/heron-base',61,NULL,'tokenizer.json',2048,'right',NULL,NULL,NULL,'BPE',0,0,0,'[PAD]','</s>','<s>','<unk>',60,2,1,3,'known','known','known','known',0,NULL,1,NULL,NULL,'');
INSERT INTO "model" VALUES(12,'runs/support-bot/checkpoint-1000',X'2F6578616D706C65732F72756E732F737570706F72742D626F742F636865636B706F696E742D31303030',X'00',X'2F71D4A633090CDFA75F825A6E1C889F',0,'/examples/runs/support-bot/checkpoint-1000',NULL,11,5,'6a5903f88ca9708f20f6140d1111fd85','909bca7e200c9263ad077417bba77383','PreTrainedTokenizerFast','TokenizersBackend','llama',NULL,66,NULL,'tokenizer.json',2048,'right',66,'config.json',66,'BPE',0,0,0,'<pad>','<|im_end|>','<s>','<unk>',0,61,1,3,'known','known','known','known',0,NULL,1,NULL,NULL,'');
INSERT INTO "model" VALUES(13,'runs/support-bot/checkpoint-500',X'2F6578616D706C65732F72756E732F737570706F72742D626F742F636865636B706F696E742D353030',X'00',X'0298C7AFABDFD2C0EF433D5AFC6BAD74',0,'/examples/runs/support-bot/checkpoint-500',NULL,11,5,'6a5903f88ca9708f20f6140d1111fd85','909bca7e200c9263ad077417bba77383','PreTrainedTokenizerFast','TokenizersBackend','llama',NULL,66,NULL,'tokenizer.json',2048,'right',64,'config.json',64,'BPE',0,0,0,'<pad>','<|im_end|>','<s>','<unk>',0,61,1,3,'known','known','known','known',0,NULL,1,NULL,NULL,'');
CREATE TABLE model_declared_id (
	model_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	file TEXT NOT NULL, 
	role TEXT NOT NULL, 
	id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	CONSTRAINT pk_model_declared_id PRIMARY KEY (model_id, position), 
	CONSTRAINT fk_model_declared_id_model_id FOREIGN KEY(model_id) REFERENCES model (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "model_declared_id" VALUES(1,0,'config.json','bos',1,'bos_token_id');
INSERT INTO "model_declared_id" VALUES(1,1,'config.json','eos',2,'eos_token_id');
INSERT INTO "model_declared_id" VALUES(1,2,'config.json','pad',0,'pad_token_id');
INSERT INTO "model_declared_id" VALUES(2,0,'config.json','bos',1,'bos_token_id');
INSERT INTO "model_declared_id" VALUES(2,1,'config.json','eos',61,'eos_token_id');
INSERT INTO "model_declared_id" VALUES(2,2,'config.json','pad',0,'pad_token_id');
INSERT INTO "model_declared_id" VALUES(2,3,'generation_config.json','bos',1,'bos_token_id');
INSERT INTO "model_declared_id" VALUES(2,4,'generation_config.json','eos',61,'eos_token_id');
INSERT INTO "model_declared_id" VALUES(2,5,'generation_config.json','eos',2,'eos_token_id');
INSERT INTO "model_declared_id" VALUES(2,6,'generation_config.json','pad',0,'pad_token_id');
INSERT INTO "model_declared_id" VALUES(3,0,'config.json','bos',1,'bos_token_id');
INSERT INTO "model_declared_id" VALUES(3,1,'config.json','eos',2,'eos_token_id');
INSERT INTO "model_declared_id" VALUES(3,2,'config.json','pad',0,'pad_token_id');
INSERT INTO "model_declared_id" VALUES(4,0,'config.json','bos',1,'bos_token_id');
INSERT INTO "model_declared_id" VALUES(4,1,'config.json','eos',2,'eos_token_id');
INSERT INTO "model_declared_id" VALUES(4,2,'config.json','pad',0,'pad_token_id');
INSERT INTO "model_declared_id" VALUES(5,0,'config.json','pad',0,'pad_token_id');
INSERT INTO "model_declared_id" VALUES(6,0,'config.json','bos',1,'bos_token_id');
INSERT INTO "model_declared_id" VALUES(6,1,'config.json','eos',2,'eos_token_id');
INSERT INTO "model_declared_id" VALUES(6,2,'config.json','pad',2,'pad_token_id');
INSERT INTO "model_declared_id" VALUES(6,3,'generation_config.json','bos',1,'bos_token_id');
INSERT INTO "model_declared_id" VALUES(6,4,'generation_config.json','eos',2,'eos_token_id');
INSERT INTO "model_declared_id" VALUES(6,5,'generation_config.json','pad',2,'pad_token_id');
INSERT INTO "model_declared_id" VALUES(7,0,'config.json','bos',1,'bos_token_id');
INSERT INTO "model_declared_id" VALUES(7,1,'config.json','eos',61,'eos_token_id');
INSERT INTO "model_declared_id" VALUES(7,2,'config.json','pad',0,'pad_token_id');
INSERT INTO "model_declared_id" VALUES(7,3,'generation_config.json','bos',1,'bos_token_id');
INSERT INTO "model_declared_id" VALUES(7,4,'generation_config.json','eos',61,'eos_token_id');
INSERT INTO "model_declared_id" VALUES(7,5,'generation_config.json','eos',2,'eos_token_id');
INSERT INTO "model_declared_id" VALUES(7,6,'generation_config.json','pad',0,'pad_token_id');
INSERT INTO "model_declared_id" VALUES(12,0,'config.json','bos',1,'bos_token_id');
INSERT INTO "model_declared_id" VALUES(12,1,'config.json','eos',61,'eos_token_id');
INSERT INTO "model_declared_id" VALUES(12,2,'config.json','pad',0,'pad_token_id');
INSERT INTO "model_declared_id" VALUES(13,0,'config.json','bos',1,'bos_token_id');
INSERT INTO "model_declared_id" VALUES(13,1,'config.json','eos',61,'eos_token_id');
INSERT INTO "model_declared_id" VALUES(13,2,'config.json','pad',0,'pad_token_id');
CREATE TABLE model_file (
	model_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	sha256 TEXT, 
	repairs TEXT, 
	problem TEXT, 
	spare BOOLEAN NOT NULL, 
	relied_on BOOLEAN NOT NULL, 
	setting_set_id INTEGER, 
	CONSTRAINT pk_model_file PRIMARY KEY (model_id, name), 
	CONSTRAINT fk_model_file_model_id FOREIGN KEY(model_id) REFERENCES model (id) ON DELETE CASCADE, 
	CONSTRAINT fk_model_file_setting_set_id FOREIGN KEY(setting_set_id) REFERENCES setting_set (id)
)
 WITHOUT ROWID

;
INSERT INTO "model_file" VALUES(1,'config.json','model_config',243,'8cd58ddc6ecb027f265e7fb8f10529ffdb773577373ffcce1dc43b98274da915',NULL,NULL,0,1,1);
INSERT INTO "model_file" VALUES(1,'tokenizer.json','tokenizer_json',2650,'4c123ba1ea8134854a5a763714de0d37a7c2c99a2cddbca417cd4cbab9600dda',NULL,NULL,0,1,2);
INSERT INTO "model_file" VALUES(1,'tokenizer_config.json','tokenizer_config',937,'812eb78d26e96ee69c3a9fab22a8e1262c91966f63104f2de38fd7613388c040',NULL,NULL,0,1,3);
INSERT INTO "model_file" VALUES(2,'chat_template.jinja','chat_template',208,'44a492c3e3affb4354dc73ab48bbe7fd6890baa04fd782835d4986b5e9120d2f',NULL,NULL,0,1,NULL);
INSERT INTO "model_file" VALUES(2,'config.json','model_config',244,'78dc36eb997e2e7fb5aded91ec89a5b01c9133a813c9d097c72e664c059b28cb',NULL,NULL,0,1,4);
INSERT INTO "model_file" VALUES(2,'generation_config.json','generation_config',127,'fcad32f8738d734eeb60ed30a8e2cba4a98a8302f88f44a0def4fe96f3b01b48',NULL,NULL,0,1,5);
INSERT INTO "model_file" VALUES(2,'tokenizer.json','tokenizer_json',3018,'b2cf7188ea5358f8d984ff600e47510228aa74166ac043570c7418f2cf6c2f85',NULL,NULL,0,1,2);
INSERT INTO "model_file" VALUES(2,'tokenizer_config.json','tokenizer_config',1291,'2e1d19a770fe3ddcc95ad37b9bc111c6a8361de5ca610e0c29bc853ff12c41b6',NULL,NULL,0,1,14);
INSERT INTO "model_file" VALUES(3,'config.json','model_config',242,'e7df7801fc4deb446b2d1f12469fe3c6fa4d31788a9f16cd7c21e08121375b1a',NULL,NULL,0,1,7);
INSERT INTO "model_file" VALUES(3,'merges.txt','merges',131,'b03d8e04f22ffff723102e58a90f675e00040a5bd5e3d473dd8589359858e8a5',NULL,NULL,0,1,NULL);
INSERT INTO "model_file" VALUES(3,'tokenizer_config.json','tokenizer_config',888,'694d9db0f21b68dc6839d1305df788f7ea1a2857b189dbdc14ff29f6022dae66',NULL,NULL,0,1,8);
INSERT INTO "model_file" VALUES(3,'vocab.json','vocab_json',713,'00d3ca9c7074c0aa7b0e8cec7d65c36291f63a46ffdc0f3b0e2497a7954af225',NULL,NULL,0,1,NULL);
INSERT INTO "model_file" VALUES(4,'config.json','model_config',243,'8cd58ddc6ecb027f265e7fb8f10529ffdb773577373ffcce1dc43b98274da915',NULL,NULL,0,1,1);
INSERT INTO "model_file" VALUES(4,'tokenizer.json','tokenizer_json',2668,'cc790e0944bfdafe6f4c5b5781035bb177cce6dbe774cd3f7ee410473bb67b2f',NULL,NULL,0,1,2);
INSERT INTO "model_file" VALUES(4,'tokenizer_config.json','tokenizer_config',937,'812eb78d26e96ee69c3a9fab22a8e1262c91966f63104f2de38fd7613388c040',NULL,NULL,0,1,3);
INSERT INTO "model_file" VALUES(5,'config.json','model_config',165,'1284d6189c7e5d16a70049c339af146ba2063b2e4bbe418b84cace2183115c03',NULL,NULL,0,1,9);
INSERT INTO "model_file" VALUES(5,'tokenizer_config.json','tokenizer_config',55,'a07e10731d3054ca03636e925bf82fb22b875f76883dbd7a19997750bf0b34ee',NULL,NULL,0,1,10);
INSERT INTO "model_file" VALUES(5,'vocab.txt','vocab_txt',105,'f896022b2e32ee4924a890b853244f0292c27a9c77359395a48bb6785d5a9ce9',NULL,NULL,0,1,NULL);
INSERT INTO "model_file" VALUES(6,'chat_template.jinja','chat_template',208,'44a492c3e3affb4354dc73ab48bbe7fd6890baa04fd782835d4986b5e9120d2f',NULL,NULL,0,1,NULL);
INSERT INTO "model_file" VALUES(6,'config.json','model_config',243,'646ac0b6865a7929492442fec2480a8f0da3d9bad38320b40769a3d245e658f9',NULL,NULL,0,1,11);
INSERT INTO "model_file" VALUES(6,'generation_config.json','generation_config',66,'8025b6679dcf077f5d339bd154238d70891decb48f35f294bfaa33a343140439',NULL,NULL,0,1,12);
INSERT INTO "model_file" VALUES(6,'tokenizer.json','tokenizer_json',3018,'b2cf7188ea5358f8d984ff600e47510228aa74166ac043570c7418f2cf6c2f85',NULL,NULL,0,1,2);
INSERT INTO "model_file" VALUES(6,'tokenizer_config.json','tokenizer_config',1284,'536d8ab1f1856605694e29753b782d2febdfdf7285b709237049a6776750fac1',NULL,NULL,0,1,13);
INSERT INTO "model_file" VALUES(7,'chat_template.jinja','chat_template',252,'4aed51187bbb949534d37a95361b5fcf8bace507732a743134afd5b3ddfb1c53',NULL,NULL,0,1,NULL);
INSERT INTO "model_file" VALUES(7,'config.json','model_config',244,'78dc36eb997e2e7fb5aded91ec89a5b01c9133a813c9d097c72e664c059b28cb',NULL,NULL,0,1,4);
INSERT INTO "model_file" VALUES(7,'generation_config.json','generation_config',127,'fcad32f8738d734eeb60ed30a8e2cba4a98a8302f88f44a0def4fe96f3b01b48',NULL,NULL,0,1,5);
INSERT INTO "model_file" VALUES(7,'tokenizer.json','tokenizer_json',3018,'b2cf7188ea5358f8d984ff600e47510228aa74166ac043570c7418f2cf6c2f85',NULL,NULL,0,1,2);
INSERT INTO "model_file" VALUES(7,'tokenizer_config.json','tokenizer_config',1291,'2e1d19a770fe3ddcc95ad37b9bc111c6a8361de5ca610e0c29bc853ff12c41b6',NULL,NULL,0,1,14);
INSERT INTO "model_file" VALUES(8,'tokenizer.json','tokenizer_json',133,'928df78c7891714c1f3279dcc48f58777f8c06b9d09903c88d4a5b49a996442d',NULL,'Git LFS pointer: run git lfs pull',0,0,NULL);
INSERT INTO "model_file" VALUES(8,'tokenizer_config.json','tokenizer_config',109,'05367aaba0e21def76dcd33af289758392f05a2559481d2b954a763751029586',NULL,NULL,0,1,15);
INSERT INTO "model_file" VALUES(9,'plover.txt','tokenizer_config',902,'030b8ca8cfd54b56d46223c0b9bfab6b61c12ed556bc14ee82200e56d1da6cd6','Markdown fence, text above',NULL,0,1,16);
INSERT INTO "model_file" VALUES(10,'tern_added_tokens.json','added_tokens',69,'c4feacbe55f61740e6e1d4800f87d68e1f37028879ec46b49bc05ae4a73f2c8b',NULL,NULL,0,1,NULL);
INSERT INTO "model_file" VALUES(11,'adapter_config.json','adapter_config',248,'5ec1578d4f2041efe3206840f73c9a453bb0c5b0a1bbb3fd91608451195afaa7',NULL,NULL,0,1,17);
INSERT INTO "model_file" VALUES(11,'tokenizer.json','tokenizer_json',2828,'8be4ca5b765a121c1f0861cedcde22a94113c17ba918e67a3884211a83c10065',NULL,NULL,0,1,2);
INSERT INTO "model_file" VALUES(11,'tokenizer_config.json','tokenizer_config',1105,'15d125278010791b6ec1278089e10c5a6c53bce70513029eb4ab6a5f958cdee9',NULL,NULL,0,1,18);
INSERT INTO "model_file" VALUES(12,'chat_template.jinja','chat_template',208,'44a492c3e3affb4354dc73ab48bbe7fd6890baa04fd782835d4986b5e9120d2f',NULL,NULL,0,1,NULL);
INSERT INTO "model_file" VALUES(12,'config.json','model_config',244,'c29bd55039841e4be0d0745834ee88647d126c2927d800547b1da11d78efd433',NULL,NULL,0,1,19);
INSERT INTO "model_file" VALUES(12,'tokenizer.json','tokenizer_json',3745,'1c6ba891a47ed1a826f986aae68c1374ad9eb024d23ea214eb8ceb5591b92fd7',NULL,NULL,0,1,2);
INSERT INTO "model_file" VALUES(12,'tokenizer_config.json','tokenizer_config',1978,'94a2982e2d3de686312c7198918e2ab6c1469bf819d3cfe81a0f8047d407d77e',NULL,NULL,0,1,14);
INSERT INTO "model_file" VALUES(13,'chat_template.jinja','chat_template',208,'44a492c3e3affb4354dc73ab48bbe7fd6890baa04fd782835d4986b5e9120d2f',NULL,NULL,0,1,NULL);
INSERT INTO "model_file" VALUES(13,'config.json','model_config',244,'78dc36eb997e2e7fb5aded91ec89a5b01c9133a813c9d097c72e664c059b28cb',NULL,NULL,0,1,4);
INSERT INTO "model_file" VALUES(13,'tokenizer.json','tokenizer_json',3745,'1c6ba891a47ed1a826f986aae68c1374ad9eb024d23ea214eb8ceb5591b92fd7',NULL,NULL,0,1,2);
INSERT INTO "model_file" VALUES(13,'tokenizer_config.json','tokenizer_config',1978,'94a2982e2d3de686312c7198918e2ab6c1469bf819d3cfe81a0f8047d407d77e',NULL,NULL,0,1,14);
CREATE TABLE model_finding (
	model_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	rule TEXT NOT NULL, 
	severity TEXT NOT NULL, 
	file TEXT, 
	"key" TEXT, 
	message TEXT NOT NULL, 
	fix TEXT NOT NULL, fixable text, evidence text, hides text, line integer, against_base boolean not null default 0, 
	CONSTRAINT pk_model_finding PRIMARY KEY (model_id, position), 
	CONSTRAINT ck_model_finding_severity CHECK (severity in ('error', 'warning', 'info')), 
	CONSTRAINT fk_model_finding_model_id FOREIGN KEY(model_id) REFERENCES model (id) ON DELETE CASCADE
);
INSERT INTO "model_finding" VALUES(6,0,'stop-token-missing','error','generation_config.json','eos_token_id','The chat template in chat_template.jinja ends an assistant''s turn with <|im_end|> (id 61), but eos_token_id is 2. Generation runs on past the end of the answer.','set "eos_token_id" to [2, 61] in generation_config.json','safe','1a749b9150bb',NULL,NULL,0);
INSERT INTO "model_finding" VALUES(6,1,'pad-is-eos','info','tokenizer_config.json','pad_token','The pad and eos tokens are both </s> (id 2). Training that masks padding by id masks eos too, so the model does not learn to stop.','before fine-tuning, set "pad_token" to "<pad>" in tokenizer_config.json and set "pad_token_id" to 0 in config.json and generation_config.json; or mask by position','unsafe',NULL,NULL,NULL,0);
INSERT INTO "model_finding" VALUES(6,2,'tool-calls-dropped','info','chat_template.jinja',NULL,'The chat template in chat_template.jinja drops an assistant''s tool_calls. A call becomes "<|im_start|>assistant\n<|im_end|>\n".','none is needed without tools; otherwise use a template that writes tool_calls, or write each call into the message''s content',NULL,NULL,NULL,NULL,0);
INSERT INTO "model_finding" VALUES(7,0,'system-message-dropped','warning','chat_template.jinja',NULL,'The chat template in chat_template.jinja drops the system message, without an error. Such a chat begins "<|im_start|>user\nWhere do herons nest?".','have the template write the system message, or put its text in the user''s',NULL,'35a44328e7a8',NULL,NULL,0);
INSERT INTO "model_finding" VALUES(7,1,'tool-calls-dropped','info','chat_template.jinja',NULL,'The chat template in chat_template.jinja drops an assistant''s tool_calls. A call becomes "<|im_start|>assistant\n<|im_end|>\n".','none is needed without tools; otherwise use a template that writes tool_calls, or write each call into the message''s content',NULL,NULL,NULL,NULL,0);
INSERT INTO "model_finding" VALUES(8,0,'lfs-pointer','error','tokenizer.json',NULL,'tokenizer.json is a Git LFS pointer, not the real content. Loading fails with a parse error.','run git lfs pull in the repository',NULL,'8a9768395d22','files',NULL,0);
INSERT INTO "model_finding" VALUES(12,0,'tool-calls-dropped','info','chat_template.jinja',NULL,'The chat template in chat_template.jinja drops an assistant''s tool_calls. A call becomes "<|im_start|>assistant\n<|im_end|>\n".','none is needed without tools; otherwise use a template that writes tool_calls, or write each call into the message''s content',NULL,NULL,NULL,NULL,0);
INSERT INTO "model_finding" VALUES(13,0,'id-out-of-range','warning','tokenizer.json','added_tokens','2 tokens (<refund>, <escalate>) have ids 64 to 65, but the embedding has 64 rows (config.json). Input that holds them fails with an index error.','resize the embedding to at least 66 rows, or drop them from the tokenizer',NULL,'376fcd52deb0',NULL,NULL,0);
INSERT INTO "model_finding" VALUES(13,1,'tool-calls-dropped','info','chat_template.jinja',NULL,'The chat template in chat_template.jinja drops an assistant''s tool_calls. A call becomes "<|im_start|>assistant\n<|im_end|>\n".','none is needed without tools; otherwise use a template that writes tool_calls, or write each call into the message''s content',NULL,NULL,NULL,NULL,0);
INSERT INTO "model_finding" VALUES(11,1,'base-role-changed','info','tokenizer_config.json','pad_token','The pad token is [PAD] (id 60), but <pad> (id 0) in the base (acme/heron-base).','none is needed',NULL,'28a6e738090b',NULL,NULL,1);
INSERT INTO "model_finding" VALUES(2,0,'tool-calls-dropped','info','chat_template.jinja',NULL,'The chat template in chat_template.jinja drops an assistant''s tool_calls. A call becomes "<|im_start|>assistant\n<|im_end|>\n".','none is needed without tools; otherwise use a template that writes tool_calls, or write each call into the message''s content',NULL,NULL,NULL,NULL,0);
CREATE TABLE model_stop_token (
	model_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	runtime TEXT NOT NULL, 
	id INTEGER, 
	token TEXT, 
	source TEXT NOT NULL, 
	CONSTRAINT pk_model_stop_token PRIMARY KEY (model_id, position), 
	CONSTRAINT fk_model_stop_token_model_id FOREIGN KEY(model_id) REFERENCES model (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "model_stop_token" VALUES(1,0,'transformers',2,'</s>','config.json');
INSERT INTO "model_stop_token" VALUES(1,1,'vllm',2,'</s>','config.json');
INSERT INTO "model_stop_token" VALUES(2,0,'transformers',2,'</s>','generation_config.json');
INSERT INTO "model_stop_token" VALUES(2,1,'transformers',61,'<|im_end|>','generation_config.json');
INSERT INTO "model_stop_token" VALUES(2,2,'vllm',2,'</s>','generation_config.json');
INSERT INTO "model_stop_token" VALUES(2,3,'vllm',61,'<|im_end|>','generation_config.json');
INSERT INTO "model_stop_token" VALUES(3,0,'transformers',2,'</s>','config.json');
INSERT INTO "model_stop_token" VALUES(3,1,'vllm',2,'</s>','config.json');
INSERT INTO "model_stop_token" VALUES(4,0,'transformers',2,'</s>','config.json');
INSERT INTO "model_stop_token" VALUES(4,1,'vllm',2,'</s>','config.json');
INSERT INTO "model_stop_token" VALUES(6,0,'transformers',2,'</s>','generation_config.json');
INSERT INTO "model_stop_token" VALUES(6,1,'vllm',2,'</s>','generation_config.json');
INSERT INTO "model_stop_token" VALUES(7,0,'transformers',2,'</s>','generation_config.json');
INSERT INTO "model_stop_token" VALUES(7,1,'transformers',61,'<|im_end|>','generation_config.json');
INSERT INTO "model_stop_token" VALUES(7,2,'vllm',2,'</s>','generation_config.json');
INSERT INTO "model_stop_token" VALUES(7,3,'vllm',61,'<|im_end|>','generation_config.json');
INSERT INTO "model_stop_token" VALUES(8,0,'transformers',NULL,NULL,'there is no generation_config.json or config.json');
INSERT INTO "model_stop_token" VALUES(8,1,'vllm',NULL,NULL,'there is no generation_config.json or config.json; the id of the tokenizer''s eos is not known');
INSERT INTO "model_stop_token" VALUES(9,0,'transformers',NULL,NULL,'the files are not in a model''s folder, so a generation_config.json may be elsewhere');
INSERT INTO "model_stop_token" VALUES(9,1,'vllm',1,'</s>','the tokenizer''s eos');
INSERT INTO "model_stop_token" VALUES(9,2,'vllm',NULL,NULL,'the files are not in a model''s folder, so a generation_config.json may be elsewhere');
INSERT INTO "model_stop_token" VALUES(10,0,'transformers',NULL,NULL,'the files are not in a model''s folder, so a generation_config.json may be elsewhere');
INSERT INTO "model_stop_token" VALUES(10,1,'vllm',NULL,NULL,'the files are not in a model''s folder, so a generation_config.json may be elsewhere; the id of the tokenizer''s eos is not known');
INSERT INTO "model_stop_token" VALUES(11,0,'transformers',NULL,NULL,'an adapter runs with the stop ids of its base model');
INSERT INTO "model_stop_token" VALUES(11,1,'vllm',NULL,NULL,'an adapter runs with the stop ids of its base model');
INSERT INTO "model_stop_token" VALUES(12,0,'transformers',61,'<|im_end|>','config.json');
INSERT INTO "model_stop_token" VALUES(12,1,'vllm',61,'<|im_end|>','config.json');
INSERT INTO "model_stop_token" VALUES(13,0,'transformers',61,'<|im_end|>','config.json');
INSERT INTO "model_stop_token" VALUES(13,1,'vllm',61,'<|im_end|>','config.json');
CREATE TABLE model_template (
	model_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	source TEXT NOT NULL, 
	long_text_id INTEGER NOT NULL, format text, system text, tools text, tool_calls text, tool_results text, reasoning text, earlier_reasoning text, reasoning_content text, system_in_training text, adds_system_prompt boolean, needs_parts boolean, needs_string_arguments boolean, user_start text, assistant_start text, assistant_end text, why_unknown text, 
	CONSTRAINT pk_model_template PRIMARY KEY (model_id, name), 
	CONSTRAINT fk_model_template_long_text_id FOREIGN KEY(long_text_id) REFERENCES long_text (id), 
	CONSTRAINT fk_model_template_model_id FOREIGN KEY(model_id) REFERENCES model (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "model_template" VALUES(2,'default','chat_template.jinja',3,'7f66be49cf22','kept','dropped','dropped','kept','kept','kept','dropped','kept',0,0,0,'<|im_start|>user
','<|im_start|>assistant
','<|im_end|>
',NULL);
INSERT INTO "model_template" VALUES(6,'default','chat_template.jinja',3,'7f66be49cf22','kept','dropped','dropped','kept','kept','kept','dropped','kept',0,0,0,'<|im_start|>user
','<|im_start|>assistant
','<|im_end|>
',NULL);
INSERT INTO "model_template" VALUES(7,'default','chat_template.jinja',6,'4cfa7d1fe058','dropped','dropped','dropped','dropped','kept','kept','dropped','dropped',0,0,0,'<|im_start|>user
','<|im_start|>assistant
','<|im_end|>
',NULL);
INSERT INTO "model_template" VALUES(12,'default','chat_template.jinja',3,'7f66be49cf22','kept','dropped','dropped','kept','kept','kept','dropped','kept',0,0,0,'<|im_start|>user
','<|im_start|>assistant
','<|im_end|>
',NULL);
INSERT INTO "model_template" VALUES(13,'default','chat_template.jinja',3,'7f66be49cf22','kept','dropped','dropped','kept','kept','kept','dropped','kept',0,0,0,'<|im_start|>user
','<|im_start|>assistant
','<|im_end|>
',NULL);
CREATE TABLE newcomer (
	model_id INTEGER NOT NULL, 
	wanted_name TEXT NOT NULL, 
	CONSTRAINT pk_newcomer PRIMARY KEY (model_id), 
	CONSTRAINT fk_newcomer_model_id FOREIGN KEY(model_id) REFERENCES model (id) ON DELETE CASCADE
);
CREATE TABLE passed_over (
	id INTEGER NOT NULL, 
	identity BLOB NOT NULL, 
	signature BLOB NOT NULL, 
	CONSTRAINT pk_passed_over PRIMARY KEY (id), 
	CONSTRAINT uq_passed_over_identity UNIQUE (identity)
);
CREATE TABLE past_part (
	event_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	long_text_id INTEGER NOT NULL, 
	setting_set_id INTEGER, 
	CONSTRAINT pk_past_part PRIMARY KEY (event_id, position), 
	CONSTRAINT fk_past_part_event_id FOREIGN KEY(event_id) REFERENCES past_version (event_id) ON DELETE CASCADE, 
	CONSTRAINT fk_past_part_long_text_id FOREIGN KEY(long_text_id) REFERENCES long_text (id), 
	CONSTRAINT fk_past_part_setting_set_id FOREIGN KEY(setting_set_id) REFERENCES setting_set (id)
)
 WITHOUT ROWID

;
INSERT INTO "past_part" VALUES(14,0,'outline',10,NULL);
INSERT INTO "past_part" VALUES(14,1,'numbers',11,NULL);
INSERT INTO "past_part" VALUES(14,2,'recipes',2,NULL);
INSERT INTO "past_part" VALUES(14,3,'template',3,NULL);
INSERT INTO "past_part" VALUES(14,4,'finding',12,NULL);
INSERT INTO "past_part" VALUES(14,5,'finding',13,NULL);
INSERT INTO "past_part" VALUES(14,6,'finding',14,NULL);
INSERT INTO "past_part" VALUES(14,7,'file',15,NULL);
INSERT INTO "past_part" VALUES(14,8,'file',16,4);
INSERT INTO "past_part" VALUES(14,9,'file',17,5);
INSERT INTO "past_part" VALUES(14,10,'file',18,2);
INSERT INTO "past_part" VALUES(14,11,'file',19,6);
CREATE TABLE past_version (
	event_id INTEGER NOT NULL, 
	path TEXT NOT NULL, 
	revision TEXT, 
	token_set_id INTEGER NOT NULL, 
	role_set_id INTEGER NOT NULL, 
	merges TEXT, 
	CONSTRAINT pk_past_version PRIMARY KEY (event_id), 
	CONSTRAINT fk_past_version_event_id FOREIGN KEY(event_id) REFERENCES event (id) ON DELETE CASCADE, 
	CONSTRAINT fk_past_version_token_set_id FOREIGN KEY(token_set_id) REFERENCES token_set (id), 
	CONSTRAINT fk_past_version_role_set_id FOREIGN KEY(role_set_id) REFERENCES role_set (id), 
	CONSTRAINT fk_past_version_merges FOREIGN KEY(merges) REFERENCES merge_list (fingerprint)
);
INSERT INTO "past_version" VALUES(14,'/examples/acme/heron-chat',NULL,2,2,'909bca7e200c9263ad077417bba77383');
CREATE TABLE pruned_model (
	event_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	identity BLOB NOT NULL, 
	way BLOB, 
	stamp INTEGER, 
	digest BLOB NOT NULL, 
	endpoint TEXT, 
	CONSTRAINT pk_pruned_model PRIMARY KEY (event_id), 
	CONSTRAINT fk_pruned_model_event_id FOREIGN KEY(event_id) REFERENCES past_version (event_id) ON DELETE CASCADE, 
	CONSTRAINT uq_pruned_model_name UNIQUE (name)
);
CREATE TABLE role_entry (
	set_id INTEGER NOT NULL, 
	role TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	token TEXT, 
	id INTEGER, 
	status TEXT NOT NULL, 
	source TEXT, 
	id_source TEXT NOT NULL, 
	CONSTRAINT pk_role_entry PRIMARY KEY (set_id, role, position), 
	CONSTRAINT ck_role_entry_known CHECK ((status = 'known') = (id is not null and token is not null)), 
	CONSTRAINT ck_role_entry_status CHECK (status in ('known', 'none', 'unknown')), 
	CONSTRAINT fk_role_entry_set_id FOREIGN KEY(set_id) REFERENCES role_set (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "role_entry" VALUES(1,'bos',2,'<s>',1,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(1,'eos',1,'</s>',2,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(1,'pad',0,'<pad>',0,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(1,'unk',3,'<unk>',3,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(2,'bos',2,'<s>',1,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(2,'eos',1,'<|im_end|>',61,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(2,'pad',0,'</s>',2,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(2,'unk',3,'<unk>',3,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(3,'bos',2,NULL,NULL,'none','class BertTokenizer','it has no such token');
INSERT INTO "role_entry" VALUES(3,'cls',5,'[CLS]',2,'known','class BertTokenizer','vocab.txt');
INSERT INTO "role_entry" VALUES(3,'eos',1,NULL,NULL,'none','class BertTokenizer','it has no such token');
INSERT INTO "role_entry" VALUES(3,'mask',6,'[MASK]',4,'known','class BertTokenizer','vocab.txt');
INSERT INTO "role_entry" VALUES(3,'pad',0,'[PAD]',0,'known','class BertTokenizer','vocab.txt');
INSERT INTO "role_entry" VALUES(3,'sep',4,'[SEP]',3,'known','class BertTokenizer','vocab.txt');
INSERT INTO "role_entry" VALUES(3,'unk',3,'[UNK]',1,'known','class BertTokenizer','vocab.txt');
INSERT INTO "role_entry" VALUES(4,'bos',2,'<s>',1,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(4,'eos',1,'</s>',2,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(4,'pad',0,'</s>',2,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(4,'unk',3,'<unk>',3,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(5,'bos',2,'<s>',1,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(5,'eos',1,'<|im_end|>',61,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(5,'pad',0,'<pad>',0,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(5,'unk',3,'<unk>',3,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(6,'bos',2,NULL,NULL,'none','class TokenizersBackend','it has no such token');
INSERT INTO "role_entry" VALUES(6,'eos',1,'<|endoftext|>',NULL,'unknown','tokenizer_config.json','the token is set, but tokenizer.json is a Git LFS pointer');
INSERT INTO "role_entry" VALUES(6,'pad',0,'<|pad|>',NULL,'unknown','tokenizer_config.json','the token is set, but tokenizer.json is a Git LFS pointer');
INSERT INTO "role_entry" VALUES(6,'unk',3,NULL,NULL,'none','class TokenizersBackend','it has no such token');
INSERT INTO "role_entry" VALUES(7,'bos',2,'<s>',0,'known','plover.txt','plover.txt');
INSERT INTO "role_entry" VALUES(7,'eos',1,'</s>',1,'known','plover.txt','plover.txt');
INSERT INTO "role_entry" VALUES(7,'pad',0,'<pad>',2,'known','plover.txt','plover.txt');
INSERT INTO "role_entry" VALUES(7,'unk',3,'<unk>',3,'known','plover.txt','plover.txt');
INSERT INTO "role_entry" VALUES(8,'bos',2,NULL,NULL,'unknown',NULL,'no tokenizer_config.json says which token this is');
INSERT INTO "role_entry" VALUES(8,'eos',1,NULL,NULL,'unknown',NULL,'no tokenizer_config.json says which token this is');
INSERT INTO "role_entry" VALUES(8,'pad',0,NULL,NULL,'unknown',NULL,'no tokenizer_config.json says which token this is');
INSERT INTO "role_entry" VALUES(8,'unk',3,NULL,NULL,'unknown',NULL,'no tokenizer_config.json says which token this is');
INSERT INTO "role_entry" VALUES(9,'bos',2,'<s>',1,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(9,'eos',1,'</s>',2,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(9,'pad',0,'[PAD]',60,'known','tokenizer_config.json','tokenizer_config.json');
INSERT INTO "role_entry" VALUES(9,'unk',3,'<unk>',3,'known','tokenizer_config.json','tokenizer_config.json');
CREATE TABLE role_set (
	id INTEGER NOT NULL, 
	digest BLOB NOT NULL, 
	CONSTRAINT pk_role_set PRIMARY KEY (id), 
	CONSTRAINT uq_role_set_digest UNIQUE (digest)
);
INSERT INTO "role_set" VALUES(1,X'55BE50CD3EE5198CF5D1CAC95AB482C6');
INSERT INTO "role_set" VALUES(2,X'B75CEDF3A81B88E1DE2561F54B6A92AC');
INSERT INTO "role_set" VALUES(3,X'D49F57A772E6E492129F662515051F3D');
INSERT INTO "role_set" VALUES(4,X'E7623FB2182DB2A55A45A0466FEF7CC3');
INSERT INTO "role_set" VALUES(5,X'7364D8FFFA86FFB8E5107C0B9232EE7E');
INSERT INTO "role_set" VALUES(6,X'452E761BA6E4D7E50775488143D48D41');
INSERT INTO "role_set" VALUES(7,X'FFE2A51D1FB6515C1B1684402812DFD8');
INSERT INTO "role_set" VALUES(8,X'CEE8D567F0B826ABDD38020A6CFDF498');
INSERT INTO "role_set" VALUES(9,X'9FC93CD62341701292C383BB0D63C8FB');
CREATE TABLE setting_entry (
	set_id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	value TEXT, 
	long_text_id INTEGER, 
	CONSTRAINT pk_setting_entry PRIMARY KEY (set_id, "key"), 
	CONSTRAINT ck_setting_entry_one_value CHECK ((value is null) <> (long_text_id is null)), 
	CONSTRAINT fk_setting_entry_long_text_id FOREIGN KEY(long_text_id) REFERENCES long_text (id), 
	CONSTRAINT fk_setting_entry_set_id FOREIGN KEY(set_id) REFERENCES setting_set (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "setting_entry" VALUES(1,'architectures','["LlamaForCausalLM"]',NULL);
INSERT INTO "setting_entry" VALUES(1,'bos_token_id','1',NULL);
INSERT INTO "setting_entry" VALUES(1,'eos_token_id','2',NULL);
INSERT INTO "setting_entry" VALUES(1,'hidden_size','256',NULL);
INSERT INTO "setting_entry" VALUES(1,'max_position_embeddings','2048',NULL);
INSERT INTO "setting_entry" VALUES(1,'model_type','"llama"',NULL);
INSERT INTO "setting_entry" VALUES(1,'num_hidden_layers','8',NULL);
INSERT INTO "setting_entry" VALUES(1,'pad_token_id','0',NULL);
INSERT INTO "setting_entry" VALUES(1,'vocab_size','64',NULL);
INSERT INTO "setting_entry" VALUES(2,'decoder','{"type":"ByteLevel","add_prefix_space":true,"trim_offsets":true,"use_regex":true}',NULL);
INSERT INTO "setting_entry" VALUES(2,'model','{"type":"BPE","dropout":null,"unk_token":null,"continuing_subword_prefix":null,"end_of_word_suffix":null,"fuse_unk":false,"byte_fallback":false,"ignore_merges":false}',NULL);
INSERT INTO "setting_entry" VALUES(2,'normalizer','null',NULL);
INSERT INTO "setting_entry" VALUES(2,'padding','null',NULL);
INSERT INTO "setting_entry" VALUES(2,'post_processor','null',NULL);
INSERT INTO "setting_entry" VALUES(2,'pre_tokenizer','{"type":"ByteLevel","add_prefix_space":false,"trim_offsets":true,"use_regex":true}',NULL);
INSERT INTO "setting_entry" VALUES(2,'truncation','null',NULL);
INSERT INTO "setting_entry" VALUES(2,'version','"1.0"',NULL);
INSERT INTO "setting_entry" VALUES(3,'bos_token','"<s>"',NULL);
INSERT INTO "setting_entry" VALUES(3,'eos_token','"</s>"',NULL);
INSERT INTO "setting_entry" VALUES(3,'model_input_names','["input_ids","attention_mask"]',NULL);
INSERT INTO "setting_entry" VALUES(3,'model_max_length','2048',NULL);
INSERT INTO "setting_entry" VALUES(3,'pad_token','"<pad>"',NULL);
INSERT INTO "setting_entry" VALUES(3,'tokenizer_class','"PreTrainedTokenizerFast"',NULL);
INSERT INTO "setting_entry" VALUES(3,'unk_token','"<unk>"',NULL);
INSERT INTO "setting_entry" VALUES(4,'architectures','["LlamaForCausalLM"]',NULL);
INSERT INTO "setting_entry" VALUES(4,'bos_token_id','1',NULL);
INSERT INTO "setting_entry" VALUES(4,'eos_token_id','61',NULL);
INSERT INTO "setting_entry" VALUES(4,'hidden_size','256',NULL);
INSERT INTO "setting_entry" VALUES(4,'max_position_embeddings','2048',NULL);
INSERT INTO "setting_entry" VALUES(4,'model_type','"llama"',NULL);
INSERT INTO "setting_entry" VALUES(4,'num_hidden_layers','8',NULL);
INSERT INTO "setting_entry" VALUES(4,'pad_token_id','0',NULL);
INSERT INTO "setting_entry" VALUES(4,'vocab_size','64',NULL);
INSERT INTO "setting_entry" VALUES(5,'bos_token_id','1',NULL);
INSERT INTO "setting_entry" VALUES(5,'do_sample','true',NULL);
INSERT INTO "setting_entry" VALUES(5,'eos_token_id','[61,2]',NULL);
INSERT INTO "setting_entry" VALUES(5,'pad_token_id','0',NULL);
INSERT INTO "setting_entry" VALUES(5,'temperature','0.7',NULL);
INSERT INTO "setting_entry" VALUES(6,'bos_token','"<s>"',NULL);
INSERT INTO "setting_entry" VALUES(6,'eos_token','"<|im_end|>"',NULL);
INSERT INTO "setting_entry" VALUES(6,'model_input_names','["input_ids","attention_mask"]',NULL);
INSERT INTO "setting_entry" VALUES(6,'model_max_length','2048',NULL);
INSERT INTO "setting_entry" VALUES(6,'pad_token','"</s>"',NULL);
INSERT INTO "setting_entry" VALUES(6,'tokenizer_class','"PreTrainedTokenizerFast"',NULL);
INSERT INTO "setting_entry" VALUES(6,'unk_token','"<unk>"',NULL);
INSERT INTO "setting_entry" VALUES(7,'architectures','["LlamaForCausalLM"]',NULL);
INSERT INTO "setting_entry" VALUES(7,'bos_token_id','1',NULL);
INSERT INTO "setting_entry" VALUES(7,'eos_token_id','2',NULL);
INSERT INTO "setting_entry" VALUES(7,'hidden_size','64',NULL);
INSERT INTO "setting_entry" VALUES(7,'max_position_embeddings','2048',NULL);
INSERT INTO "setting_entry" VALUES(7,'model_type','"llama"',NULL);
INSERT INTO "setting_entry" VALUES(7,'num_hidden_layers','2',NULL);
INSERT INTO "setting_entry" VALUES(7,'pad_token_id','0',NULL);
INSERT INTO "setting_entry" VALUES(7,'vocab_size','60',NULL);
INSERT INTO "setting_entry" VALUES(8,'add_prefix_space','false',NULL);
INSERT INTO "setting_entry" VALUES(8,'bos_token','"<s>"',NULL);
INSERT INTO "setting_entry" VALUES(8,'eos_token','"</s>"',NULL);
INSERT INTO "setting_entry" VALUES(8,'model_max_length','2048',NULL);
INSERT INTO "setting_entry" VALUES(8,'pad_token','"<pad>"',NULL);
INSERT INTO "setting_entry" VALUES(8,'tokenizer_class','"GPT2Tokenizer"',NULL);
INSERT INTO "setting_entry" VALUES(8,'unk_token','"<unk>"',NULL);
INSERT INTO "setting_entry" VALUES(9,'architectures','["BertModel"]',NULL);
INSERT INTO "setting_entry" VALUES(9,'hidden_size','64',NULL);
INSERT INTO "setting_entry" VALUES(9,'max_position_embeddings','128',NULL);
INSERT INTO "setting_entry" VALUES(9,'model_type','"bert"',NULL);
INSERT INTO "setting_entry" VALUES(9,'pad_token_id','0',NULL);
INSERT INTO "setting_entry" VALUES(9,'vocab_size','24',NULL);
INSERT INTO "setting_entry" VALUES(10,'do_lower_case','true',NULL);
INSERT INTO "setting_entry" VALUES(10,'model_max_length','128',NULL);
INSERT INTO "setting_entry" VALUES(11,'architectures','["LlamaForCausalLM"]',NULL);
INSERT INTO "setting_entry" VALUES(11,'bos_token_id','1',NULL);
INSERT INTO "setting_entry" VALUES(11,'eos_token_id','2',NULL);
INSERT INTO "setting_entry" VALUES(11,'hidden_size','256',NULL);
INSERT INTO "setting_entry" VALUES(11,'max_position_embeddings','2048',NULL);
INSERT INTO "setting_entry" VALUES(11,'model_type','"llama"',NULL);
INSERT INTO "setting_entry" VALUES(11,'num_hidden_layers','8',NULL);
INSERT INTO "setting_entry" VALUES(11,'pad_token_id','2',NULL);
INSERT INTO "setting_entry" VALUES(11,'vocab_size','64',NULL);
INSERT INTO "setting_entry" VALUES(12,'bos_token_id','1',NULL);
INSERT INTO "setting_entry" VALUES(12,'eos_token_id','2',NULL);
INSERT INTO "setting_entry" VALUES(12,'pad_token_id','2',NULL);
INSERT INTO "setting_entry" VALUES(13,'bos_token','"<s>"',NULL);
INSERT INTO "setting_entry" VALUES(13,'eos_token','"</s>"',NULL);
INSERT INTO "setting_entry" VALUES(13,'model_input_names','["input_ids","attention_mask"]',NULL);
INSERT INTO "setting_entry" VALUES(13,'model_max_length','2048',NULL);
INSERT INTO "setting_entry" VALUES(13,'pad_token','"</s>"',NULL);
INSERT INTO "setting_entry" VALUES(13,'tokenizer_class','"PreTrainedTokenizerFast"',NULL);
INSERT INTO "setting_entry" VALUES(13,'unk_token','"<unk>"',NULL);
INSERT INTO "setting_entry" VALUES(14,'bos_token','"<s>"',NULL);
INSERT INTO "setting_entry" VALUES(14,'eos_token','"<|im_end|>"',NULL);
INSERT INTO "setting_entry" VALUES(14,'model_input_names','["input_ids","attention_mask"]',NULL);
INSERT INTO "setting_entry" VALUES(14,'model_max_length','2048',NULL);
INSERT INTO "setting_entry" VALUES(14,'pad_token','"<pad>"',NULL);
INSERT INTO "setting_entry" VALUES(14,'tokenizer_class','"PreTrainedTokenizerFast"',NULL);
INSERT INTO "setting_entry" VALUES(14,'unk_token','"<unk>"',NULL);
INSERT INTO "setting_entry" VALUES(15,'eos_token','"<|endoftext|>"',NULL);
INSERT INTO "setting_entry" VALUES(15,'pad_token','"<|pad|>"',NULL);
INSERT INTO "setting_entry" VALUES(15,'tokenizer_class','"PreTrainedTokenizerFast"',NULL);
INSERT INTO "setting_entry" VALUES(16,'bos_token','"<s>"',NULL);
INSERT INTO "setting_entry" VALUES(16,'eos_token','"</s>"',NULL);
INSERT INTO "setting_entry" VALUES(16,'model_max_length','512',NULL);
INSERT INTO "setting_entry" VALUES(16,'pad_token','"<pad>"',NULL);
INSERT INTO "setting_entry" VALUES(16,'tokenizer_class','"PreTrainedTokenizerFast"',NULL);
INSERT INTO "setting_entry" VALUES(16,'unk_token','"<unk>"',NULL);
INSERT INTO "setting_entry" VALUES(17,'base_model_name_or_path','"acme/heron-base"',NULL);
INSERT INTO "setting_entry" VALUES(17,'lora_alpha','16',NULL);
INSERT INTO "setting_entry" VALUES(17,'modules_to_save','["embed_tokens","lm_head"]',NULL);
INSERT INTO "setting_entry" VALUES(17,'peft_type','"LORA"',NULL);
INSERT INTO "setting_entry" VALUES(17,'r','8',NULL);
INSERT INTO "setting_entry" VALUES(17,'target_modules','["q_proj","v_proj"]',NULL);
INSERT INTO "setting_entry" VALUES(17,'task_type','"CAUSAL_LM"',NULL);
INSERT INTO "setting_entry" VALUES(18,'bos_token','"<s>"',NULL);
INSERT INTO "setting_entry" VALUES(18,'eos_token','"</s>"',NULL);
INSERT INTO "setting_entry" VALUES(18,'model_input_names','["input_ids","attention_mask"]',NULL);
INSERT INTO "setting_entry" VALUES(18,'model_max_length','2048',NULL);
INSERT INTO "setting_entry" VALUES(18,'pad_token','"[PAD]"',NULL);
INSERT INTO "setting_entry" VALUES(18,'tokenizer_class','"PreTrainedTokenizerFast"',NULL);
INSERT INTO "setting_entry" VALUES(18,'unk_token','"<unk>"',NULL);
INSERT INTO "setting_entry" VALUES(19,'architectures','["LlamaForCausalLM"]',NULL);
INSERT INTO "setting_entry" VALUES(19,'bos_token_id','1',NULL);
INSERT INTO "setting_entry" VALUES(19,'eos_token_id','61',NULL);
INSERT INTO "setting_entry" VALUES(19,'hidden_size','256',NULL);
INSERT INTO "setting_entry" VALUES(19,'max_position_embeddings','2048',NULL);
INSERT INTO "setting_entry" VALUES(19,'model_type','"llama"',NULL);
INSERT INTO "setting_entry" VALUES(19,'num_hidden_layers','8',NULL);
INSERT INTO "setting_entry" VALUES(19,'pad_token_id','0',NULL);
INSERT INTO "setting_entry" VALUES(19,'vocab_size','66',NULL);
CREATE TABLE setting_set (
	id INTEGER NOT NULL, 
	digest BLOB NOT NULL, 
	CONSTRAINT pk_setting_set PRIMARY KEY (id), 
	CONSTRAINT uq_setting_set_digest UNIQUE (digest)
);
INSERT INTO "setting_set" VALUES(1,X'FF637105DAAA178AA9CEB45661B5DD09');
INSERT INTO "setting_set" VALUES(2,X'AB8AB1A32EDBE8890E3B3CE5E2CB8936');
INSERT INTO "setting_set" VALUES(3,X'6BF8CE27352837DAEDD1F9DE833D4224');
INSERT INTO "setting_set" VALUES(4,X'31A4D853C6A774599772641BDDBBA3E1');
INSERT INTO "setting_set" VALUES(5,X'C3CEDF28EF62ADC629545615E701AA01');
INSERT INTO "setting_set" VALUES(6,X'9FB193AE8C8D8E26DCF7D5F4348B666F');
INSERT INTO "setting_set" VALUES(7,X'205846FAE45577BF2A2401FB131BF5AE');
INSERT INTO "setting_set" VALUES(8,X'C9FBADEB33F77949549EEBD1BD37D5EB');
INSERT INTO "setting_set" VALUES(9,X'BCED00999792F9868E03E0A1D20F1A8F');
INSERT INTO "setting_set" VALUES(10,X'54C10E5A1DDBAFD983065B4F9CAA934A');
INSERT INTO "setting_set" VALUES(11,X'F6EA4894BEDA8966AF2F6E6643090723');
INSERT INTO "setting_set" VALUES(12,X'AEE4AB1861B9B557ADC4F83F54C4404B');
INSERT INTO "setting_set" VALUES(13,X'87D1FADA3860B868CB7F9996EF37D73F');
INSERT INTO "setting_set" VALUES(14,X'AC2630B0B068D3F19B8607E9517C214F');
INSERT INTO "setting_set" VALUES(15,X'55A3F38C5133421FE0AAF31F77FA67E2');
INSERT INTO "setting_set" VALUES(16,X'4A1625BED9507879C74F77D43CF4AB52');
INSERT INTO "setting_set" VALUES(17,X'CA83A89E8694E515D6BC3418956560A4');
INSERT INTO "setting_set" VALUES(18,X'6AA4EF98916A0F8E4B98C140621F783A');
INSERT INTO "setting_set" VALUES(19,X'FF073BA3FBCF13CEDE32FA37FF29096D');
CREATE TABLE shadow_set (
	id INTEGER NOT NULL, 
	digest BLOB NOT NULL, 
	CONSTRAINT pk_shadow_set PRIMARY KEY (id), 
	CONSTRAINT uq_shadow_set_digest UNIQUE (digest)
);
INSERT INTO "shadow_set" VALUES(1,X'BEE8B396BB4C3247B22601B7E37202ED');
INSERT INTO "shadow_set" VALUES(2,X'43CA27B3C4E88F801359CE93DE173CA1');
CREATE TABLE shadow_token (
	set_id INTEGER NOT NULL, 
	token TEXT NOT NULL, 
	id INTEGER NOT NULL, 
	CONSTRAINT pk_shadow_token PRIMARY KEY (set_id, token), 
	CONSTRAINT fk_shadow_token_set_id FOREIGN KEY(set_id) REFERENCES shadow_set (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "shadow_token" VALUES(1,'</s>',2);
INSERT INTO "shadow_token" VALUES(1,'<pad>',0);
INSERT INTO "shadow_token" VALUES(1,'<s>',1);
INSERT INTO "shadow_token" VALUES(1,'<unk>',3);
INSERT INTO "shadow_token" VALUES(2,'[CLS]',2);
INSERT INTO "shadow_token" VALUES(2,'[MASK]',4);
INSERT INTO "shadow_token" VALUES(2,'[PAD]',0);
INSERT INTO "shadow_token" VALUES(2,'[SEP]',3);
INSERT INTO "shadow_token" VALUES(2,'[UNK]',1);
ANALYZE "sqlite_master";
INSERT INTO "sqlite_stat1" VALUES('event','ix_event_model_ended','300000 3 1');
INSERT INTO "sqlite_stat1" VALUES('model','ix_model_eos_id_name','100000 1000 1');
INSERT INTO "sqlite_stat1" VALUES('model','ix_model_name_token_set_id','100000 1 1');
INSERT INTO "sqlite_stat1" VALUES('model','ix_model_pad_id_name','100000 1000 1');
INSERT INTO "sqlite_stat1" VALUES('model','ix_model_recipes_id','100000 500');
INSERT INTO "sqlite_stat1" VALUES('model','ix_model_role_set_id_name_stale','100000 10 1 1');
INSERT INTO "sqlite_stat1" VALUES('model','ix_model_stamp','100000 1');
INSERT INTO "sqlite_stat1" VALUES('model','ix_model_token_set_id_name','100000 10 1');
INSERT INTO "sqlite_stat1" VALUES('model','ix_model_vocabulary_name','100000 500 1');
INSERT INTO "sqlite_stat1" VALUES('model','ix_model_way','1000 1');
INSERT INTO "sqlite_stat1" VALUES('model','sqlite_autoindex_model_1','100000 1');
INSERT INTO "sqlite_stat1" VALUES('model','sqlite_autoindex_model_2','100000 1');
INSERT INTO "sqlite_stat1" VALUES('role_entry','ix_role_entry_id','200000 100');
INSERT INTO "sqlite_stat1" VALUES('role_entry','ix_role_entry_role_id_token_status','200000 10000 100 50 50');
INSERT INTO "sqlite_stat1" VALUES('role_entry','ix_role_entry_token','200000 100');
INSERT INTO "sqlite_stat1" VALUES('role_entry','role_entry','200000 20 2 1');
INSERT INTO "sqlite_stat1" VALUES('token_entry','ix_token_entry_added_id','500000 50 5 5');
INSERT INTO "sqlite_stat1" VALUES('token_entry','ix_token_entry_added_token','500000 10 5 5');
INSERT INTO "sqlite_stat1" VALUES('token_entry','ix_token_entry_list_id_token','10000000 500 1');
INSERT INTO "sqlite_stat1" VALUES('token_entry','token_entry','10000000 500 1 1');
INSERT INTO "sqlite_stat1" VALUES('token_list',NULL,'20000');
INSERT INTO "sqlite_stat1" VALUES('token_set',NULL,'10000');
INSERT INTO "sqlite_stat1" VALUES('token_set_list','ix_token_set_list_list_id_set_id_source','40000 2 1 1');
INSERT INTO "sqlite_stat1" VALUES('token_set_list','token_set_list','40000 4 1');
INSERT INTO "sqlite_stat1" VALUES('vocabulary',NULL,'200');
CREATE TABLE token_entry (
	list_id INTEGER NOT NULL, 
	id INTEGER NOT NULL, 
	token TEXT NOT NULL, 
	written_id INTEGER, 
	added BOOLEAN NOT NULL, 
	CONSTRAINT pk_token_entry PRIMARY KEY (list_id, id, token), 
	CONSTRAINT fk_token_entry_list_id FOREIGN KEY(list_id) REFERENCES token_list (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "token_entry" VALUES(1,0,'<pad>',NULL,1);
INSERT INTO "token_entry" VALUES(1,1,'<s>',NULL,1);
INSERT INTO "token_entry" VALUES(1,2,'</s>',NULL,1);
INSERT INTO "token_entry" VALUES(1,3,'<unk>',NULL,1);
INSERT INTO "token_entry" VALUES(2,0,'<pad>',NULL,0);
INSERT INTO "token_entry" VALUES(2,1,'<s>',NULL,0);
INSERT INTO "token_entry" VALUES(2,2,'</s>',NULL,0);
INSERT INTO "token_entry" VALUES(2,3,'<unk>',NULL,0);
INSERT INTO "token_entry" VALUES(2,4,',',NULL,0);
INSERT INTO "token_entry" VALUES(2,5,'.',NULL,0);
INSERT INTO "token_entry" VALUES(2,6,';',NULL,0);
INSERT INTO "token_entry" VALUES(2,7,'?',NULL,0);
INSERT INTO "token_entry" VALUES(2,8,'a',NULL,0);
INSERT INTO "token_entry" VALUES(2,9,'b',NULL,0);
INSERT INTO "token_entry" VALUES(2,10,'c',NULL,0);
INSERT INTO "token_entry" VALUES(2,11,'d',NULL,0);
INSERT INTO "token_entry" VALUES(2,12,'e',NULL,0);
INSERT INTO "token_entry" VALUES(2,13,'f',NULL,0);
INSERT INTO "token_entry" VALUES(2,14,'g',NULL,0);
INSERT INTO "token_entry" VALUES(2,15,'h',NULL,0);
INSERT INTO "token_entry" VALUES(2,16,'i',NULL,0);
INSERT INTO "token_entry" VALUES(2,17,'j',NULL,0);
INSERT INTO "token_entry" VALUES(2,18,'k',NULL,0);
INSERT INTO "token_entry" VALUES(2,19,'l',NULL,0);
INSERT INTO "token_entry" VALUES(2,20,'m',NULL,0);
INSERT INTO "token_entry" VALUES(2,21,'n',NULL,0);
INSERT INTO "token_entry" VALUES(2,22,'o',NULL,0);
INSERT INTO "token_entry" VALUES(2,23,'p',NULL,0);
INSERT INTO "token_entry" VALUES(2,24,'q',NULL,0);
INSERT INTO "token_entry" VALUES(2,25,'r',NULL,0);
INSERT INTO "token_entry" VALUES(2,26,'s',NULL,0);
INSERT INTO "token_entry" VALUES(2,27,'t',NULL,0);
INSERT INTO "token_entry" VALUES(2,28,'u',NULL,0);
INSERT INTO "token_entry" VALUES(2,29,'v',NULL,0);
INSERT INTO "token_entry" VALUES(2,30,'w',NULL,0);
INSERT INTO "token_entry" VALUES(2,31,'x',NULL,0);
INSERT INTO "token_entry" VALUES(2,32,'y',NULL,0);
INSERT INTO "token_entry" VALUES(2,33,'z',NULL,0);
INSERT INTO "token_entry" VALUES(2,34,'Ċ',NULL,0);
INSERT INTO "token_entry" VALUES(2,35,'Ġ',NULL,0);
INSERT INTO "token_entry" VALUES(2,36,'he',NULL,0);
INSERT INTO "token_entry" VALUES(2,37,'Ġt',NULL,0);
INSERT INTO "token_entry" VALUES(2,38,'Ġthe',NULL,0);
INSERT INTO "token_entry" VALUES(2,39,'Ġa',NULL,0);
INSERT INTO "token_entry" VALUES(2,40,'Ġi',NULL,0);
INSERT INTO "token_entry" VALUES(2,41,'er',NULL,0);
INSERT INTO "token_entry" VALUES(2,42,'re',NULL,0);
INSERT INTO "token_entry" VALUES(2,43,'Ġan',NULL,0);
INSERT INTO "token_entry" VALUES(2,44,'at',NULL,0);
INSERT INTO "token_entry" VALUES(2,45,'st',NULL,0);
INSERT INTO "token_entry" VALUES(2,46,'Ġw',NULL,0);
INSERT INTO "token_entry" VALUES(2,47,'Ġin',NULL,0);
INSERT INTO "token_entry" VALUES(2,48,'Ġand',NULL,0);
INSERT INTO "token_entry" VALUES(2,49,'an',NULL,0);
INSERT INTO "token_entry" VALUES(2,50,'ds',NULL,0);
INSERT INTO "token_entry" VALUES(2,51,'ll',NULL,0);
INSERT INTO "token_entry" VALUES(2,52,'rn',NULL,0);
INSERT INTO "token_entry" VALUES(2,53,'Ġhe',NULL,0);
INSERT INTO "token_entry" VALUES(2,54,'Ġto',NULL,0);
INSERT INTO "token_entry" VALUES(2,55,'Ġis',NULL,0);
INSERT INTO "token_entry" VALUES(2,56,'all',NULL,0);
INSERT INTO "token_entry" VALUES(2,57,'in',NULL,0);
INSERT INTO "token_entry" VALUES(2,58,'ir',NULL,0);
INSERT INTO "token_entry" VALUES(2,59,'on',NULL,0);
INSERT INTO "token_entry" VALUES(3,0,'<pad>',NULL,1);
INSERT INTO "token_entry" VALUES(4,1,'<s>',NULL,1);
INSERT INTO "token_entry" VALUES(4,2,'</s>',NULL,1);
INSERT INTO "token_entry" VALUES(4,3,'<unk>',NULL,1);
INSERT INTO "token_entry" VALUES(4,60,'<|im_start|>',NULL,1);
INSERT INTO "token_entry" VALUES(4,61,'<|im_end|>',NULL,1);
INSERT INTO "token_entry" VALUES(5,0,'<pad>',NULL,0);
INSERT INTO "token_entry" VALUES(5,1,'<s>',NULL,0);
INSERT INTO "token_entry" VALUES(5,2,'</s>',NULL,0);
INSERT INTO "token_entry" VALUES(5,3,'<unk>',NULL,0);
INSERT INTO "token_entry" VALUES(5,4,',',NULL,0);
INSERT INTO "token_entry" VALUES(5,5,'.',NULL,0);
INSERT INTO "token_entry" VALUES(5,6,';',NULL,0);
INSERT INTO "token_entry" VALUES(5,7,'?',NULL,0);
INSERT INTO "token_entry" VALUES(5,8,'a',NULL,0);
INSERT INTO "token_entry" VALUES(5,9,'b',NULL,0);
INSERT INTO "token_entry" VALUES(5,10,'c',NULL,0);
INSERT INTO "token_entry" VALUES(5,11,'d',NULL,0);
INSERT INTO "token_entry" VALUES(5,12,'e',NULL,0);
INSERT INTO "token_entry" VALUES(5,13,'f',NULL,0);
INSERT INTO "token_entry" VALUES(5,14,'g',NULL,0);
INSERT INTO "token_entry" VALUES(5,15,'h',NULL,0);
INSERT INTO "token_entry" VALUES(5,16,'i',NULL,0);
INSERT INTO "token_entry" VALUES(5,17,'j',NULL,0);
INSERT INTO "token_entry" VALUES(5,18,'k',NULL,0);
INSERT INTO "token_entry" VALUES(5,19,'l',NULL,0);
INSERT INTO "token_entry" VALUES(5,20,'m',NULL,0);
INSERT INTO "token_entry" VALUES(5,21,'n',NULL,0);
INSERT INTO "token_entry" VALUES(5,22,'o',NULL,0);
INSERT INTO "token_entry" VALUES(5,23,'p',NULL,0);
INSERT INTO "token_entry" VALUES(5,24,'q',NULL,0);
INSERT INTO "token_entry" VALUES(5,25,'r',NULL,0);
INSERT INTO "token_entry" VALUES(5,26,'s',NULL,0);
INSERT INTO "token_entry" VALUES(5,27,'t',NULL,0);
INSERT INTO "token_entry" VALUES(5,28,'u',NULL,0);
INSERT INTO "token_entry" VALUES(5,29,'v',NULL,0);
INSERT INTO "token_entry" VALUES(5,30,'w',NULL,0);
INSERT INTO "token_entry" VALUES(5,31,'x',NULL,0);
INSERT INTO "token_entry" VALUES(5,32,'y',NULL,0);
INSERT INTO "token_entry" VALUES(5,33,'z',NULL,0);
INSERT INTO "token_entry" VALUES(5,34,'Ċ',NULL,0);
INSERT INTO "token_entry" VALUES(5,35,'Ġ',NULL,0);
INSERT INTO "token_entry" VALUES(5,36,'in',NULL,0);
INSERT INTO "token_entry" VALUES(5,37,'ing',NULL,0);
INSERT INTO "token_entry" VALUES(5,38,'he',NULL,0);
INSERT INTO "token_entry" VALUES(5,39,'Ġt',NULL,0);
INSERT INTO "token_entry" VALUES(5,40,'Ġa',NULL,0);
INSERT INTO "token_entry" VALUES(5,41,'Ġi',NULL,0);
INSERT INTO "token_entry" VALUES(5,42,'Ġthe',NULL,0);
INSERT INTO "token_entry" VALUES(5,43,'er',NULL,0);
INSERT INTO "token_entry" VALUES(5,44,'Ġan',NULL,0);
INSERT INTO "token_entry" VALUES(5,45,'Ġis',NULL,0);
INSERT INTO "token_entry" VALUES(5,46,'on',NULL,0);
INSERT INTO "token_entry" VALUES(5,47,'Ġw',NULL,0);
INSERT INTO "token_entry" VALUES(5,48,'Ġs',NULL,0);
INSERT INTO "token_entry" VALUES(5,49,'ot',NULL,0);
INSERT INTO "token_entry" VALUES(5,50,'Ġin',NULL,0);
INSERT INTO "token_entry" VALUES(5,51,'her',NULL,0);
INSERT INTO "token_entry" VALUES(5,52,'Ġand',NULL,0);
INSERT INTO "token_entry" VALUES(5,53,'ts',NULL,0);
INSERT INTO "token_entry" VALUES(5,54,'Ġr',NULL,0);
INSERT INTO "token_entry" VALUES(5,55,'Ġon',NULL,0);
INSERT INTO "token_entry" VALUES(5,56,'inging',NULL,0);
INSERT INTO "token_entry" VALUES(5,57,'ning',NULL,0);
INSERT INTO "token_entry" VALUES(5,58,'ter',NULL,0);
INSERT INTO "token_entry" VALUES(5,59,'Ġe',NULL,0);
INSERT INTO "token_entry" VALUES(6,0,'[PAD]',NULL,1);
INSERT INTO "token_entry" VALUES(6,1,'[UNK]',NULL,1);
INSERT INTO "token_entry" VALUES(6,2,'[CLS]',NULL,1);
INSERT INTO "token_entry" VALUES(6,3,'[SEP]',NULL,1);
INSERT INTO "token_entry" VALUES(6,4,'[MASK]',NULL,1);
INSERT INTO "token_entry" VALUES(7,0,'[PAD]',NULL,0);
INSERT INTO "token_entry" VALUES(7,1,'[UNK]',NULL,0);
INSERT INTO "token_entry" VALUES(7,2,'[CLS]',NULL,0);
INSERT INTO "token_entry" VALUES(7,3,'[SEP]',NULL,0);
INSERT INTO "token_entry" VALUES(7,4,'[MASK]',NULL,0);
INSERT INTO "token_entry" VALUES(7,5,'.',NULL,0);
INSERT INTO "token_entry" VALUES(7,6,',',NULL,0);
INSERT INTO "token_entry" VALUES(7,7,'?',NULL,0);
INSERT INTO "token_entry" VALUES(7,8,'a',NULL,0);
INSERT INTO "token_entry" VALUES(7,9,'the',NULL,0);
INSERT INTO "token_entry" VALUES(7,10,'and',NULL,0);
INSERT INTO "token_entry" VALUES(7,11,'in',NULL,0);
INSERT INTO "token_entry" VALUES(7,12,'is',NULL,0);
INSERT INTO "token_entry" VALUES(7,13,'to',NULL,0);
INSERT INTO "token_entry" VALUES(7,14,'of',NULL,0);
INSERT INTO "token_entry" VALUES(7,15,'wren',NULL,0);
INSERT INTO "token_entry" VALUES(7,16,'nest',NULL,0);
INSERT INTO "token_entry" VALUES(7,17,'tree',NULL,0);
INSERT INTO "token_entry" VALUES(7,18,'small',NULL,0);
INSERT INTO "token_entry" VALUES(7,19,'sing',NULL,0);
INSERT INTO "token_entry" VALUES(7,20,'##s',NULL,0);
INSERT INTO "token_entry" VALUES(7,21,'##ing',NULL,0);
INSERT INTO "token_entry" VALUES(7,22,'##er',NULL,0);
INSERT INTO "token_entry" VALUES(7,23,'##ed',NULL,0);
INSERT INTO "token_entry" VALUES(8,0,'<pad>',NULL,1);
INSERT INTO "token_entry" VALUES(8,1,'<s>',NULL,1);
INSERT INTO "token_entry" VALUES(8,2,'</s>',NULL,1);
INSERT INTO "token_entry" VALUES(8,3,'<unk>',NULL,1);
INSERT INTO "token_entry" VALUES(8,60,'<|im_start|>',NULL,1);
INSERT INTO "token_entry" VALUES(8,61,'<|im_end|>',NULL,1);
INSERT INTO "token_entry" VALUES(9,0,'<s>',NULL,1);
INSERT INTO "token_entry" VALUES(9,1,'</s>',NULL,1);
INSERT INTO "token_entry" VALUES(9,2,'<pad>',NULL,1);
INSERT INTO "token_entry" VALUES(9,3,'<unk>',NULL,1);
INSERT INTO "token_entry" VALUES(10,32000,'<|im_end|>',NULL,1);
INSERT INTO "token_entry" VALUES(10,32001,'<|im_start|>',NULL,1);
INSERT INTO "token_entry" VALUES(10,32002,'<pad>',NULL,1);
INSERT INTO "token_entry" VALUES(11,0,'<pad>',NULL,1);
INSERT INTO "token_entry" VALUES(11,1,'<s>',NULL,1);
INSERT INTO "token_entry" VALUES(11,2,'</s>',NULL,1);
INSERT INTO "token_entry" VALUES(11,3,'<unk>',NULL,1);
INSERT INTO "token_entry" VALUES(11,60,'[PAD]',NULL,1);
INSERT INTO "token_entry" VALUES(12,0,'<pad>',NULL,1);
INSERT INTO "token_entry" VALUES(12,1,'<s>',NULL,1);
INSERT INTO "token_entry" VALUES(12,2,'</s>',NULL,1);
INSERT INTO "token_entry" VALUES(12,3,'<unk>',NULL,1);
INSERT INTO "token_entry" VALUES(12,60,'<|im_start|>',NULL,1);
INSERT INTO "token_entry" VALUES(12,61,'<|im_end|>',NULL,1);
INSERT INTO "token_entry" VALUES(12,62,'<ticket>',NULL,1);
INSERT INTO "token_entry" VALUES(12,63,'</ticket>',NULL,1);
INSERT INTO "token_entry" VALUES(12,64,'<refund>',NULL,1);
INSERT INTO "token_entry" VALUES(12,65,'<escalate>',NULL,1);
CREATE TABLE token_list (
	id INTEGER NOT NULL, 
	digest BLOB NOT NULL, 
	is_base BOOLEAN NOT NULL, 
	added BOOLEAN NOT NULL, 
	special BOOLEAN, 
	lstrip BOOLEAN, 
	rstrip BOOLEAN, 
	normalized BOOLEAN, 
	single_word BOOLEAN, 
	CONSTRAINT pk_token_list PRIMARY KEY (id), 
	CONSTRAINT uq_token_list_digest UNIQUE (digest)
);
INSERT INTO "token_list" VALUES(1,X'1B98AEAC6CEAB604C2D5E2C8ED3CC3D5',0,1,1,0,0,0,0);
INSERT INTO "token_list" VALUES(2,X'6A5903F88CA9708F20F6140D1111FD85',1,0,0,NULL,NULL,NULL,NULL);
INSERT INTO "token_list" VALUES(3,X'004FBD2A29CFECBAAF6FE6B71B320450',0,1,1,0,0,0,0);
INSERT INTO "token_list" VALUES(4,X'9543931D82AD43D14E99AB6340B87EAB',0,1,1,0,0,0,0);
INSERT INTO "token_list" VALUES(5,X'14681CEAF99CF89659909E8BA3F16E7B',1,0,0,NULL,NULL,NULL,NULL);
INSERT INTO "token_list" VALUES(6,X'B67EFD5111717AC68D160D958F95268B',0,1,1,0,0,0,0);
INSERT INTO "token_list" VALUES(7,X'C519E3677ACB6DE959B4E47559EAF488',1,0,0,NULL,NULL,NULL,NULL);
INSERT INTO "token_list" VALUES(8,X'A7A59A2946417CFD0858831404480B4F',0,1,1,0,0,0,0);
INSERT INTO "token_list" VALUES(9,X'4A4C5DBB0A9AB2E744687FF8FA3CCFEA',0,1,1,0,0,0,0);
INSERT INTO "token_list" VALUES(10,X'239E917651C73BC0EBF7A138E33E7A2C',0,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "token_list" VALUES(11,X'53C81397AAEA3BEC62762F2E755D28EB',0,1,1,0,0,0,0);
INSERT INTO "token_list" VALUES(12,X'4FC8662E5F57FDF7EE6E884CDC3F2BDA',0,1,1,0,0,0,0);
CREATE TABLE token_set (
	id INTEGER NOT NULL, 
	digest BLOB NOT NULL, 
	spelling TEXT NOT NULL, 
	shadow_set_id INTEGER, 
	CONSTRAINT pk_token_set PRIMARY KEY (id), 
	CONSTRAINT fk_token_set_shadow_set_id FOREIGN KEY(shadow_set_id) REFERENCES shadow_set (id), 
	CONSTRAINT uq_token_set_digest UNIQUE (digest)
);
INSERT INTO "token_set" VALUES(1,X'B7113D6AFA39B39830CC3FDBC52236A6','byte-level',1);
INSERT INTO "token_set" VALUES(2,X'E15F40886F2B4E3644D9B6178C075590','byte-level',1);
INSERT INTO "token_set" VALUES(3,X'E1E942A4B15C7E0C3908AF07B5C73A33','byte-level',1);
INSERT INTO "token_set" VALUES(4,X'93E3FC8543C4ECC467D4CA2416C01082','byte-level',1);
INSERT INTO "token_set" VALUES(5,X'ADEE00A6389A820442F52279B16CC8DE','wordpiece',2);
INSERT INTO "token_set" VALUES(6,X'D4DAD05F1D1CC0F4508E9685BE4A107D','byte-level',1);
INSERT INTO "token_set" VALUES(7,X'EF2F52930064053636787B07112FA4B6','plain',NULL);
INSERT INTO "token_set" VALUES(8,X'F3B8DEA06047609EB0C09709047FD17C','plain',NULL);
INSERT INTO "token_set" VALUES(9,X'B17755B03F870FB10790BD559ADA5FFC','plain',NULL);
INSERT INTO "token_set" VALUES(10,X'A3CF01D887EB3E52A34C639A83EF87C0','byte-level',1);
INSERT INTO "token_set" VALUES(11,X'1110E5F47606D1068FFC438328F55B70','byte-level',1);
CREATE TABLE token_set_list (
	set_id INTEGER NOT NULL, 
	list_id INTEGER NOT NULL, 
	source TEXT NOT NULL, 
	CONSTRAINT pk_token_set_list PRIMARY KEY (set_id, list_id), 
	CONSTRAINT fk_token_set_list_list_id FOREIGN KEY(list_id) REFERENCES token_list (id), 
	CONSTRAINT fk_token_set_list_set_id FOREIGN KEY(set_id) REFERENCES token_set (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "token_set_list" VALUES(1,1,'tokenizer_config.json');
INSERT INTO "token_set_list" VALUES(3,1,'tokenizer_config.json');
INSERT INTO "token_set_list" VALUES(4,1,'tokenizer_config.json');
INSERT INTO "token_set_list" VALUES(1,2,'tokenizer.json');
INSERT INTO "token_set_list" VALUES(2,2,'tokenizer.json');
INSERT INTO "token_set_list" VALUES(3,2,'vocab.json');
INSERT INTO "token_set_list" VALUES(6,2,'tokenizer.json');
INSERT INTO "token_set_list" VALUES(10,2,'tokenizer.json');
INSERT INTO "token_set_list" VALUES(11,2,'tokenizer.json');
INSERT INTO "token_set_list" VALUES(2,3,'tokenizer.json');
INSERT INTO "token_set_list" VALUES(2,4,'tokenizer_config.json');
INSERT INTO "token_set_list" VALUES(4,5,'tokenizer.json');
INSERT INTO "token_set_list" VALUES(5,6,'class BertTokenizer');
INSERT INTO "token_set_list" VALUES(5,7,'vocab.txt');
INSERT INTO "token_set_list" VALUES(6,8,'tokenizer_config.json');
INSERT INTO "token_set_list" VALUES(8,9,'plover.txt');
INSERT INTO "token_set_list" VALUES(9,10,'tern_added_tokens.json');
INSERT INTO "token_set_list" VALUES(10,11,'tokenizer_config.json');
INSERT INTO "token_set_list" VALUES(11,12,'tokenizer_config.json');
CREATE TABLE vocabulary (
	list_id INTEGER NOT NULL, 
	fingerprint TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	packed_ids BLOB, 
	text BLOB NOT NULL, 
	CONSTRAINT pk_vocabulary PRIMARY KEY (list_id), 
	CONSTRAINT fk_vocabulary_list_id FOREIGN KEY(list_id) REFERENCES token_list (id) ON DELETE CASCADE, 
	CONSTRAINT uq_vocabulary_fingerprint UNIQUE (fingerprint)
);
INSERT INTO "vocabulary" VALUES(2,'6a5903f88ca9708f20f6140d1111fd85',60,NULL,X'3C7061643EFF3C733EFF3C2F733EFF3C756E6B3EFF2CFF2EFF3BFF3FFF61FF62FF63FF64FF65FF66FF67FF68FF69FF6AFF6BFF6CFF6DFF6EFF6FFF70FF71FF72FF73FF74FF75FF76FF77FF78FF79FF7AFFC48AFFC4A0FF6865FFC4A074FFC4A0746865FFC4A061FFC4A069FF6572FF7265FFC4A0616EFF6174FF7374FFC4A077FFC4A0696EFFC4A0616E64FF616EFF6473FF6C6CFF726EFFC4A06865FFC4A0746FFFC4A06973FF616C6CFF696EFF6972FF6F6EFF');
INSERT INTO "vocabulary" VALUES(5,'14681ceaf99cf89659909e8ba3f16e7b',60,NULL,X'3C7061643EFF3C733EFF3C2F733EFF3C756E6B3EFF2CFF2EFF3BFF3FFF61FF62FF63FF64FF65FF66FF67FF68FF69FF6AFF6BFF6CFF6DFF6EFF6FFF70FF71FF72FF73FF74FF75FF76FF77FF78FF79FF7AFFC48AFFC4A0FF696EFF696E67FF6865FFC4A074FFC4A061FFC4A069FFC4A0746865FF6572FFC4A0616EFFC4A06973FF6F6EFFC4A077FFC4A073FF6F74FFC4A0696EFF686572FFC4A0616E64FF7473FFC4A072FFC4A06F6EFF696E67696E67FF6E696E67FF746572FFC4A065FF');
INSERT INTO "vocabulary" VALUES(7,'c519e3677acb6de959b4e47559eaf488',24,NULL,X'5B5041445DFF5B554E4B5DFF5B434C535DFF5B5345505DFF5B4D41534B5DFF2EFF2CFF3FFF61FF746865FF616E64FF696EFF6973FF746FFF6F66FF7772656EFF6E657374FF74726565FF736D616C6CFF73696E67FF232373FF2323696E67FF23236572FF23236564FF');
CREATE INDEX ix_token_entry_added_id ON token_entry (id, token, added) WHERE added = 1;
CREATE INDEX ix_token_entry_added_token ON token_entry (token, id, added) WHERE added = 1;
CREATE INDEX ix_token_entry_list_id_token ON token_entry (list_id, token);
CREATE INDEX ix_token_set_shadow_set_id ON token_set (shadow_set_id);
CREATE INDEX ix_token_set_list_list_id_set_id_source ON token_set_list (list_id, set_id, source);
CREATE INDEX ix_role_entry_id ON role_entry (id);
CREATE INDEX ix_role_entry_role_id_token_status ON role_entry (role, id, token, status);
CREATE INDEX ix_role_entry_token ON role_entry (token);
CREATE INDEX ix_setting_entry_long_text_id ON setting_entry (long_text_id) WHERE long_text_id is not null;
CREATE INDEX ix_model_file_problem ON model_file (model_id) WHERE problem is not null;
CREATE INDEX ix_model_file_setting_set_id ON model_file (setting_set_id);
CREATE INDEX ix_model_declared_id_id ON model_declared_id (id);
CREATE INDEX ix_model_declared_id_role_id ON model_declared_id (role, id);
CREATE INDEX ix_model_template_long_text_id ON model_template (long_text_id);
CREATE INDEX ix_model_finding_rule ON model_finding (rule);
CREATE INDEX ix_model_finding_severity ON model_finding (severity);
CREATE VIEW models as 
        select name, path, revision, stale, tokenizer_class, model_type, vocabulary, vocab_size,
            embedding_rows, embedding_rows_source, model_max_length,
            pad_token, pad_id, eos_token, eos_id, bos_token, bos_id, unk_token, unk_id,
            pad_status, eos_status, bos_status, unk_status,
            loaded_class, padding_side, base_model, vocabulary_source, why_incomplete
        from model;
CREATE VIEW tokens as 
    select m.name as model, t.id, t.token,
        l.added, l.special, l.lstrip, l.rstrip, l.normalized, l.single_word,
        s.source, t.written_id
    from model m
    join token_set_list s on s.set_id = m.token_set_id
    join token_list l on l.id = s.list_id
    join token_entry t on t.list_id = l.id

        join token_set a on a.id = m.token_set_id
        where not l.is_base or not exists (
            select 1 from shadow_token h where h.set_id = a.shadow_set_id and h.token = t.token
        );
CREATE VIEW added_tokens as 
    select m.name as model, t.id, t.token,
        l.added, l.special, l.lstrip, l.rstrip, l.normalized, l.single_word,
        s.source, t.written_id
    from model m
    join token_set_list s on s.set_id = m.token_set_id
    join token_list l on l.id = s.list_id
    join token_entry t on t.list_id = l.id
where not l.is_base;
CREATE VIEW roles as 
        select m.name as model, r.role, r.token, r.id, r.status, r.source, r.id_source
        from model m join role_entry r on r.set_id = m.role_set_id;
CREATE VIEW declared_ids as 
        select m.name as model, d.file, d.role, d.id, d.key
        from model m join model_declared_id d on d.model_id = m.id;
CREATE VIEW files as 
        select m.name as model, f.name, f.kind, f.size, f.sha256, f.repairs, f.problem, f.spare
        from model m join model_file f on f.model_id = m.id;
CREATE VIEW findings as
        select m.name as model, f.rule, f.severity, f.file, f.key, f.message, f.fix, f.fixable
        from model m join model_finding f on f.model_id = m.id;
CREATE INDEX ix_alias_model_id ON alias (model_id);
CREATE VIEW aliases as select m.name as model, a.name as alias from alias a join model m on m.id = a.model_id;
CREATE INDEX ix_event_model_ended ON event (model, ended);
CREATE INDEX ix_past_version_token_set_id ON past_version (token_set_id);
CREATE INDEX ix_past_version_role_set_id ON past_version (role_set_id);
CREATE INDEX ix_past_version_merges ON past_version (merges);
CREATE INDEX ix_past_part_long_text_id ON past_part (long_text_id);
CREATE INDEX ix_past_part_setting_set_id on past_part (setting_set_id)
        where setting_set_id is not null
        ;
CREATE VIEW history as 
    select e.model, iif(e.is_dated, e.time, null) as time, e.change, e.summary, e.path, e.revision,
        (
            select e.model || '@{'
                || ((select max(ended) from event where model = e.model) - e.ended + 1) || '}'
            from past_version where event_id = e.id
        ) as previous,
        e.id as position
    from event e;
CREATE VIEW vocabularies as 
    select v.fingerprint as vocabulary, t.id, t.token
    from vocabulary v join token_entry t on t.list_id = v.list_id
    where exists (select 1 from model m where m.vocabulary = v.fingerprint);
CREATE INDEX ix_model_eos_id_name ON model (eos_id, name);
CREATE INDEX ix_model_merges ON model (merges);
CREATE INDEX ix_model_name_token_set_id ON model (name, token_set_id);
CREATE INDEX ix_model_pad_id_name ON model (pad_id, name);
CREATE INDEX ix_model_recipes_id on model (recipes_id);
CREATE INDEX ix_model_role_set_id_name_stale ON model (role_set_id, name, stale);
CREATE INDEX ix_model_stamp ON model (stamp);
CREATE INDEX ix_model_token_set_id_name ON model (token_set_id, name);
CREATE INDEX ix_model_vocabulary_name ON model (vocabulary, name);
CREATE INDEX ix_model_way ON model (way) WHERE way is not null;
CREATE INDEX ix_pruned_model_identity ON pruned_model (identity);
CREATE INDEX ix_pruned_model_way ON pruned_model (way);
CREATE INDEX ix_base_comparison_base_id ON base_comparison (base_id);
CREATE INDEX ix_model_template_format ON model_template (format);
CREATE VIEW chat_templates as
    select m.name as model, c.name, t.text as template, c.source,
        c.format, c.system, c.tools, c.tool_calls, c.tool_results, c.reasoning, c.earlier_reasoning, c.reasoning_content, c.system_in_training, c.adds_system_prompt, c.needs_parts, c.needs_string_arguments, c.user_start, c.assistant_start, c.assistant_end, c.why_unknown
    from model m
    join model_template c on c.model_id = m.id
    join long_text t on t.id = c.long_text_id;
CREATE INDEX ix_model_stop_token_id ON model_stop_token (id);
CREATE INDEX ix_model_stop_token_token ON model_stop_token (token);
CREATE VIEW stop_tokens as
    select m.name as model, s.runtime, s.id, s.token, s.source
    from model m join model_stop_token s on s.model_id = m.id;
CREATE VIEW settings as
    select model, file, key, value,
        case
            when value glob '"*\u00*' then (
                with recursive decoded (code, text) as (
                    select 0, 
    replace(replace(replace(replace(replace(replace(replace(
        substr(value, 2, length(value) - 2), '\\', '\u005c'),
        '\"', '"'), '\n', char(10)), '\r', char(13)),
        '\t', char(9)), '\b', char(8)), '\f', char(12))

                    union all
                    select code + 1, replace(text, printf('\u%04x', code), char(code))
                    from decoded where code < 32
                )
                select replace(text, '\u005c', '\') from decoded where code = 32
            )
            when value glob '"*' then replace(
    replace(replace(replace(replace(replace(replace(replace(
        substr(value, 2, length(value) - 2), '\\', '\u005c'),
        '\"', '"'), '\n', char(10)), '\r', char(13)),
        '\t', char(9)), '\b', char(8)), '\f', char(12))
, '\u005c', '\')
            when value glob '[-0-9]*' then value + 0
            when value in ('true', 'false') then value = 'true'
            else nullif(value, 'null')
        end as plain_value
    from (
        select m.name as model, f.name as file, s.key,
            cast(coalesce(s.value, (select text from long_text where id = s.long_text_id)) as text)
            as value
        from model m
        join model_file f on f.model_id = m.id
        join setting_entry s on s.set_id = f.setting_set_id
    );
COMMIT;
