"""Finds the faults that more than one rule needs to know of."""
