"""The rules that compare a fine-tune with its base. Each module is one rule."""
