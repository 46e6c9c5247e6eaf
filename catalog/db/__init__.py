"""The SQLite store: its tables and views, and how models go in and come out."""
