"""The SQLite catalog: its tables and views, and how models are stored and loaded."""
