"""Faults that the user can mend."""


class UserError(Exception):
    """Bad input or settings. The message names the cause and is shown without a traceback."""


def cannot_write(error: OSError) -> str:
    return (
        f"{error.filename or 'a result'} cannot be written: {error.strerror}. Finished runs and "
        "checkpoints are intact. Mend that, then give the same command again."
    )
