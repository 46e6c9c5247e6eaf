"""Looks for a witness: a short text to which two models give different ids."""
