"""Works out what transformers, tokenizers and llama.cpp make of a model's files."""
