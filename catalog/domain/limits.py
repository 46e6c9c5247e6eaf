"""What one file may cost. Past a limit the file is refused, and the rest of the model is kept."""

MEGABYTE = 1_000_000

FILE_BYTES = 256 * MEGABYTE
JSON_DEPTH = 100
TOKEN_COUNT = 4_000_000
# The tokenizers library and GGUF both hold ids in 32 bits.
HIGHEST_ID = 2**32 - 1
SAFETENSORS_HEADER_BYTES = 100 * MEGABYTE
GGUF_HEADER_BYTES = 256 * MEGABYTE
CHAT_TEMPLATE_BYTES = 1 * MEGABYTE
# How much of a file under an unusual name is looked at to tell whether it is ours.
SNIFF_BYTES = 64 * 1024
