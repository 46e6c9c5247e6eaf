"""Writes rows as JSON and CSV while they stream, for the command line and for exports."""
