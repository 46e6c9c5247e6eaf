"""The questions about datasets: what their rows cost, what is wrong with them, and one row."""
