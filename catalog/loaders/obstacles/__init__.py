"""Finds what stops transformers 4.57 and 5 from loading a folder. The mutation test checks it."""
