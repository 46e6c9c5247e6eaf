"""One module for each question. Each takes a connection and returns public records."""
