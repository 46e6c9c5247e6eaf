"""Keeps each name with the right model when links, branches and folders change, and prunes."""
