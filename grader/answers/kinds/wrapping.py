"""What Python and its libraries leave around an answer."""

from typing import TypeGuard

from grader.core.given import Frame, Given


def is_blank(given: Given) -> bool:
    """Nothing written, or a skeleton as the sheet gave it."""
    if isinstance(given, dict | list | tuple | frozenset):
        return bool(given) and all(map(is_blank, given.values() if isinstance(given, dict) else given))
    return given is None or given is ... or (isinstance(given, str) and not given.strip(" \t\n.…"))


def unwrapped(given: Given) -> Given:
    """The one item of a one-element array."""
    while isinstance(given, list | tuple) and len(given) == 1:
        given = given[0]
    return given


def single(given: Given) -> Given:
    """The one item of any collection of one, such as the Series that a filter leaves."""
    while True:
        items = (
            given.cells if isinstance(given, Frame) else list(given.values()) if is_series(given) else given
        )
        if not isinstance(items, list | tuple | frozenset) or len(items) != 1:
            return given
        (given,) = items


def is_series(given: Given) -> TypeGuard[dict[int, Given]]:
    """Filtering and sorting leave a Series with any row numbers."""
    return isinstance(given, dict) and bool(given) and all(type(key) is int for key in given)


def is_numbered(given: Given) -> TypeGuard[dict[int, Given]]:
    """A Series, or the rows of a DataFrame, with the default labels."""
    return is_series(given) and list(given) == list(range(len(given)))


def is_pair(given: object) -> TypeGuard[tuple[Given, Given]]:
    return isinstance(given, tuple) and len(given) == 2
