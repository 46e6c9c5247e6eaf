"""One module for each format. Each marks its parsers with `catalog.formats.registry.parser`."""
