"""The values that expressions compute."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, TypeAlias

SUITS = ("♣", "♠", "♥", "♦")
RANKS = ("2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A")

Number: TypeAlias = int | Fraction | float
"""An `int` is a count and must be answered exactly; `/` never gives one."""

Value: TypeAlias = Any
"""A Number, bool, str, Card, Table, or a list, tuple, frozenset or dict of values."""


class UndefinedError(ValueError):
    """These inputs have no single result, as with a tied argmax. Such a variant is drawn again."""


@dataclass(frozen=True)
class Card:
    rank: str
    suit: str

    def __str__(self) -> str:
        return self.rank + self.suit


@dataclass(frozen=True)
class Table:
    """Cells under row and column labels. `t[row, column]` is a cell, `t[row]` a row by column."""

    rows: tuple[Hashable, ...]
    columns: tuple[Hashable, ...]
    cells: tuple[tuple[Value, ...], ...]
    row_title: str = ""
    column_title: str = ""

    def __getitem__(self, key: Hashable) -> Value:
        try:
            if isinstance(key, tuple) and key not in self.rows:
                row, column = key
                return self.cells[self.rows.index(row)][self.columns.index(column)]
            return dict(zip(self.columns, self.cells[self.rows.index(key)], strict=True))
        except ValueError:
            raise KeyError(key) from None


@dataclass(frozen=True)
class Picture:
    """What to draw in a text. Never an answer."""

    kind: Literal["cards", "tree", "curve"]
    data: Mapping[str, Value]


def is_number(value: Value) -> bool:
    return isinstance(value, int | Fraction | float) and not isinstance(value, bool)


def order(value: Value) -> tuple[Any, ...]:
    """A sort key over all values, so that nothing depends on the order of a set in memory."""
    if isinstance(value, int | Fraction | float):
        return (0, value)
    if isinstance(value, Card):
        return (2, SUITS.index(value.suit), RANKS.index(value.rank))
    if isinstance(value, list | tuple):
        return (3, [order(item) for item in value])
    if isinstance(value, frozenset | set):
        return (4, sorted(order(item) for item in value))
    return (1, str(value))


def listed(items: Value) -> list[Value]:
    """The items of a collection; those of a set in sorted order."""
    if isinstance(items, Table):
        raise TypeError("a table is not a list: take its .rows, .columns or .cells")
    return sorted(items, key=order) if isinstance(items, frozenset | set) else list(items)


def plain(value: Value) -> Any:
    """A fresh copy in built-in types, as student code gets it: floats, card names, nested dicts."""
    if type(value) in (str, int, float):
        return value
    if isinstance(value, Fraction):
        return float(value)
    if isinstance(value, Card):
        return str(value)
    if isinstance(value, Table):
        return {plain(row): plain(value[row]) for row in value.rows}
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, frozenset | set):
        return {plain(item) for item in value}
    if isinstance(value, list | tuple):
        return type(value)(map(plain, value))
    return value


def whole(number: Value) -> int:
    """`number` as an int; `n / 2` is a Fraction even where it is whole."""
    if not is_number(number) or number != int(number):
        raise ValueError(f"{number} is not a whole number")
    return int(number)
