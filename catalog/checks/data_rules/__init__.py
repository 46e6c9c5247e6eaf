"""The rules of `check --data`, one in each module."""
