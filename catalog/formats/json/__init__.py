"""Reads JSON as people save it: quickly if it is strict, and with repairs if it is not."""
