"""Builds the fixes that rules attach to their findings. Nothing here writes a file."""
