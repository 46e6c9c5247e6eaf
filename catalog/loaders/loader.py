"""Sets of the major versions of transformers."""

Versions = frozenset[int]
V4, V5, BOTH, NEITHER = frozenset({4}), frozenset({5}), frozenset({4, 5}), frozenset[int]()
