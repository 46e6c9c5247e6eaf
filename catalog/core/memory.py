"""Memory settings for the processes that are ours alone. The Python API leaves its caller's be."""

import gc

# glibc learns nothing from a block of 32 MiB or more.
_LARGEST_KEPT_BLOCK = 32_000_000


def tune_memory() -> None:
    # Parsing makes millions of objects and few cycles, so looking for cycles often is waste.
    gc.set_threshold(200_000)
    # glibc hands each large block back to the system, and faults in the next one page by page,
    # until it has seen a larger one freed. This block is never touched. After it, glibc keeps up
    # to twice as much freed memory for reuse.
    bytes(_LARGEST_KEPT_BLOCK)
