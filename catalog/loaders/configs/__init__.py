"""Reads what the configs and weight headers say about the network that takes the ids."""
