"""What people would do without a catalog. Each is a script that prints its answer as JSON."""
