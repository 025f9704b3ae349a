"""Users' names and paths as text that can be shown."""

LONGEST_NAME = 70


def printable(text: str) -> str:
    """Spell out the bytes of a file name that is not UTF-8."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def brief(text: str) -> str:
    """A long name keeps both of its ends."""
    text, half = printable(text), LONGEST_NAME // 2
    return text if len(text) <= LONGEST_NAME else f"{text[:half]}…{text[-half:]}"
