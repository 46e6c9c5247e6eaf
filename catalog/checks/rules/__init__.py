"""The rules about one model. Each module is one rule, and is found by being here."""
