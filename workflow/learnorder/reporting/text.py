"""Users' names and paths as text that can be shown."""

from collections.abc import Iterable

LONGEST_NAME, NAMED = 70, 5


def printable(text: str) -> str:
    """Spell out the bytes of a file name that is not UTF-8."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def brief(text: str) -> str:
    """A long name keeps both of its ends."""
    text, half = printable(text), LONGEST_NAME // 2
    return text if len(text) <= LONGEST_NAME else f"{text[:half]}…{text[-half:]}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def first_few(items: list[str], most: int = NAMED) -> str:
    return ", ".join(items[:most]) + f" and {len(items) - most:,} more" * (len(items) > most)


def naming(text: str, names: Iterable[str]) -> list[str]:
    """One note with the first few names, or none."""
    quoted = [f"'{brief(name)}'" for name in names]
    return [f"{text}: {first_few(quoted)}."] if quoted else []
