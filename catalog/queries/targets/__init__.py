"""Finds the models that an argument stands for: a name, a version, a glob, a path or an object."""
