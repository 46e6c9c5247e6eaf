"""Prepares a connection to run a user's own SQL or SQLAlchemy statements."""
