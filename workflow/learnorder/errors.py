"""Faults that the user can mend."""


class UserError(Exception):
    """Bad input or settings. The message names the cause and is shown without a traceback."""
