"""Applies the edits that findings carry: in memory first, and then to the files or as a patch."""


class CannotFix(Exception):
    """A fix was not made. The message gives the cause, and a next step if there is one."""
