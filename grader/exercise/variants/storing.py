"""Drawn values as JSON that reads back exactly, and answers as JSON that people can read."""

from fractions import Fraction
from typing import Any

from grader.core.values import RANKS, SUITS, Card, Table, Value, listed


def encode(value: Value) -> Any:
    """Raises TypeError for what is no value."""
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, Fraction):
        return {"fraction": str(value)}
    if isinstance(value, Card):
        return {"card": str(value)}
    if isinstance(value, list):
        return [encode(item) for item in value]
    if isinstance(value, tuple | frozenset | set):
        return {"tuple" if isinstance(value, tuple) else "set": encode(listed(value))}
    if isinstance(value, dict):
        return {"mapping": [[encode(key), encode(item)] for key, item in value.items()]}
    if isinstance(value, Table):
        parts: list[Value] = [list(value.rows), list(value.columns), [list(line) for line in value.cells]]
        return {"table": encode([*parts, value.row_title, value.column_title])}
    raise TypeError(f"a {type(value).__name__} cannot be stored")


def decode(data: Any) -> Any:
    """Raises ValueError or TypeError for what `encode` did not write."""
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    match list(data.items()):
        case [("fraction", str(text))]:
            return Fraction(text)
        case [("card", str(text))] if text[:-1] in RANKS and text[-1] in SUITS:
            return Card(text[:-1], text[-1])
        case [("tuple", list(items))]:
            return tuple(decode(items))
        case [("set", list(items))]:
            return frozenset(decode(items))
        case [("mapping", list(pairs))]:
            return dict(decode(pairs))
        case [("table", [rows, columns, lines, row_title, column_title])]:
            cells = tuple(map(tuple, decode(lines)))
            return Table(tuple(decode(rows)), tuple(decode(columns)), cells, row_title, column_title)
    raise ValueError(f"unknown kind of value {sorted(data)}")


def readable(value: Value) -> Any:
    """As in `answers.json`: a fraction is "p/q", a set a sorted list, a table a mapping by row and column."""
    if isinstance(value, Fraction):
        return f"{value.numerator}/{value.denominator}"
    if isinstance(value, Card):
        return str(value)
    if isinstance(value, Table):
        return readable(value.by_row())
    if isinstance(value, dict):
        return {_key(key): readable(item) for key, item in value.items()}
    if isinstance(value, list | tuple | frozenset):
        return [readable(item) for item in listed(value)]
    return value


def _key(key: Value) -> str:
    return ", ".join(map(_key, listed(key))) if isinstance(key, tuple | frozenset) else str(key)
