"""The values that pass between the rooms, and the plumbing that several of them use."""
