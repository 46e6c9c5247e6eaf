"""What the rules about datasets read: the model's facts, each row, and a fault in a file."""
