"""Limits on what one file may cost. A file past a limit is refused, and its model is kept."""

MEGABYTE = 1_000_000

FILE_BYTES = 256 * MEGABYTE
JSON_DEPTH = 100
# Items are counted as commas and opening brackets. A decoded item takes far more memory than its
# text.
JSON_ITEMS = 8_000_000
NUMBER_DIGITS = 4_300
TOKEN_COUNT = 2_000_000
# The tokenizers library and GGUF both hold ids in 32 bits.
HIGHEST_ID = 2**32 - 1
SQLITE_INTEGERS = range(-(2**63), 2**63)
SAFETENSORS_HEADER_BYTES = 100 * MEGABYTE
GGUF_HEADER_BYTES = 256 * MEGABYTE
# This limit holds separately for keys, tensors and nested arrays.
GGUF_ENTRIES = 100_000
CHAT_TEMPLATE_BYTES = 1 * MEGABYTE
CONVERSATION_BYTES = 10 * MEGABYTE
ROW_BYTES = 10 * MEGABYTE
# This much of a file is looked at to recognise its kind.
SNIFF_BYTES = 64 * 1024
