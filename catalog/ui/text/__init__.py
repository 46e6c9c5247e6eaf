"""Results as lines for a person to read. Nothing here prints, and no line holds a control code."""
