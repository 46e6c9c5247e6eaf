"""Why a fix was not made."""


class CannotMend(Exception):
    """The message gives the cause, and a next step if there is one."""
