"""Compares two models, wherever they came from. Nothing here does I/O."""
