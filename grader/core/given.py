"""The values that a student's code can give."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias


@dataclass(frozen=True)
class Frame:
    """A pandas DataFrame."""

    rows: tuple[Any, ...]
    columns: tuple[Any, ...]
    cells: tuple[tuple[Any, ...], ...]
    labelled: bool = False
    """Both axes were given their labels, so that 0, 1, … are not pandas' row or column numbers."""

    def by_row(self) -> dict[Any, dict[Any, Any]]:
        lines = zip(self.rows, self.cells, strict=True)
        return {row: dict(zip(self.columns, line, strict=True)) for row, line in lines}


@dataclass(frozen=True)
class Opaque:
    """An object that is no plain value, or one past the limits on size and depth."""

    type: str
    reason: Literal["object", "function", "too_large"] = "object"


Given: TypeAlias = Any
"""None, `...`, bool, int, float, Fraction, str, Frame, Opaque, or a list, tuple, frozenset or dict of these.

Decimals and SymPy rationals arrive as Fraction, arrays as lists, a Series or Counter as a dict.
"""
