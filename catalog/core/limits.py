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
# This much of a file is looked at to recognise its kind.
SNIFF_BYTES = 64 * 1024

# These limit one rendering of a chat template. A template that passes one has run away.
# A unit of fuel is one of MiniJinja's instructions. The input adds to the basic allowance: by its
# characters, by its JSON objects, and by each pair of those.
TEMPLATE_FUEL = 1_000_000
TEMPLATE_FUEL_PER_CHARACTER = 40
TEMPLATE_FUEL_PER_OBJECT = 5_000
TEMPLATE_FUEL_PER_PAIR = 50
TEMPLATE_MOST_FUEL = 300_000_000
# This is processor time. The fuel that the input adds brings more time with it.
TEMPLATE_SECONDS = 1.0
TEMPLATE_FUEL_PER_SECOND = 4_000_000
TEMPLATE_MEMORY = 512 * MEGABYTE
TEMPLATE_MEMORY_PER_CHARACTER = 100
# This holds for the prompt, and for each text or list on the way to it.
TEMPLATE_LENGTH = 4_000_000
TEMPLATE_LENGTH_PER_CHARACTER = 16
# To work out the scopes, each variable is copied for each branch, and each node of the syntax tree
# is visited for each loop or macro that it is in.
TEMPLATE_SCOPE_COPIES = 5_000_000
TEMPLATE_SCOPE_VISITS = 300_000
# The child process is sent about this much input at a time.
TEMPLATE_BATCH_CHARACTERS = 250_000
