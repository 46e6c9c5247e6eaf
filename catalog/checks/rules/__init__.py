"""One module a rule. Each defines `RULE`, and is found by being here."""
