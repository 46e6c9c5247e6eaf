"""Limits on one rendering of a chat template. A template that passes one has run away."""

from catalog.core.limits import MEGABYTE

# A unit of fuel is one of MiniJinja's instructions. The input adds to the basic allowance: by its
# characters, by its JSON objects, and by each pair of those.
FUEL = 1_000_000
FUEL_PER_CHARACTER = 40
FUEL_PER_OBJECT = 5_000
FUEL_PER_PAIR = 50
MOST_FUEL = 300_000_000
# This is processor time. The fuel that the input adds brings more time with it.
SECONDS = 1.0
FUEL_PER_SECOND = 4_000_000
MEMORY = 512 * MEGABYTE
MEMORY_PER_CHARACTER = 100
# This holds for the prompt, and for each text or list on the way to it.
LENGTH = 4_000_000
LENGTH_PER_CHARACTER = 16
# To work out the scopes, each variable is copied for each branch, and each node of the syntax tree
# is visited for each loop or macro that it is in.
SCOPE_COPIES = 5_000_000
SCOPE_VISITS = 300_000
# The child process is sent about this much input at a time.
BATCH_CHARACTERS = 250_000
