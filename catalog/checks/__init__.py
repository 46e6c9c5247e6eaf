"""Finds what is wrong with a model, and fixes it."""
