"""Decodes the parts of a file that are large enough for a module, or that formats share."""
