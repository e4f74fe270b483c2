"""Names and counts in one line of a message."""

from collections.abc import Iterable


def listed(names: Iterable[str], most: int = 10) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
