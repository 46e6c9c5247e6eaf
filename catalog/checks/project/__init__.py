"""A repository's settings and baseline for `check`, and the places of findings within it."""
