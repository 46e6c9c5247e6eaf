"""Shows the answers of `Catalog` as commands, text and web pages."""
