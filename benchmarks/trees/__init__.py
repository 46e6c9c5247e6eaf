"""A seeded generator of model trees. It shares no code with `catalog`, whose answers it checks."""
