"""Reads a model's files: from the bytes of each to what it says, or to why it cannot be read."""
