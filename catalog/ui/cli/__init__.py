"""The `tokcat` command. Each command parses, calls the API once, and prints.

Commands import the API and the renderers inside their bodies, so that help does not load them.
"""
