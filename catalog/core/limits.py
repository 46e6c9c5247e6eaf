"""What one file may cost. Past a limit the file is refused, and the rest of the model is kept."""

MEGABYTE = 1_000_000

FILE_BYTES = 256 * MEGABYTE
JSON_DEPTH = 100
# Counted as commas and opening brackets. Decoded, each takes far more memory than its text.
JSON_ITEMS = 8_000_000
NUMBER_DIGITS = 4_300
TOKEN_COUNT = 2_000_000
# The tokenizers library and GGUF both hold ids in 32 bits.
HIGHEST_ID = 2**32 - 1
SQLITE_INTEGERS = range(-(2**63), 2**63)
SAFETENSORS_HEADER_BYTES = 100 * MEGABYTE
GGUF_HEADER_BYTES = 256 * MEGABYTE
# Keys, tensors and nested arrays, each.
GGUF_ENTRIES = 100_000
CHAT_TEMPLATE_BYTES = 1 * MEGABYTE
# How much of a file under an unusual name is looked at to tell whether it is ours.
SNIFF_BYTES = 64 * 1024
