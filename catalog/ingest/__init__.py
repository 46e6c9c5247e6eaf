"""Brings the catalog up to date with its sources: plan, read on all cores, write."""
