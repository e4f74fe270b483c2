"""What a report says of a wrong answer, and how it lays one out. Neither gives the answer away."""

from collections.abc import Collection
from fractions import Fraction

from grader.answers.agreement import Position, comparison, is_written, mapped
from grader.answers.digits import number_agrees
from grader.answers.kinds.registry import kind_of
from grader.answers.showing import shown
from grader.core.grid import Grid
from grader.core.notes import Note
from grader.core.values import Value, plain

_MOST_CELLS = 400
_CELL_LENGTH = 60


def hints(value: Value, true: Value, wrong: Collection[Position], digits: int) -> list[Note]:
    """`wrong` holds the keys of `cells(value)` that are not right."""
    kind = kind_of(value)
    if kind is None or kind is not kind_of(true):
        return []
    return list(
        kind.hints(value, true, _with_outer(wrong), comparison(lambda a, b: number_agrees(a, b, digits)))
    )


def grid(value: Value, wrong: Collection[Position] = ()) -> Grid | None:
    """None for a value that is best shown on one line."""
    if not (kind := kind_of(value)) or not (layout := kind.table(value)):
        return None
    table, positions = layout
    if not 0 < len(positions) <= _MOST_CELLS:
        return None
    wrong = _with_outer(wrong)
    return Grid(
        tuple(map(_text, table.rows)),
        tuple(map(_text, table.columns)),
        tuple(tuple(map(_text, line)) for line in table.cells),
        tuple(divmod(index, len(table.cells[0])) for index, at in enumerate(positions) if at in wrong),
    )


def _with_outer(positions: Collection[Position]) -> set[Position]:
    """A part is wrong if anything in it is."""
    return {position[:depth] for position in positions for depth in range(len(position) + 1)}


def _text(value: Value) -> str:
    if value is None or not is_written(value):
        return ""
    if isinstance(value, str):
        return value[:_CELL_LENGTH]
    return shown(plain(mapped(value, _in_digits)), _CELL_LENGTH).strip("'")


def _in_digits(cell: Value) -> Value:
    """A number that was read as a fraction is shown as the decimal that was written."""
    if not isinstance(cell, Fraction):
        return cell
    if cell.denominator == 1 or abs(cell) > 1e300:
        return round(cell)
    return float(f"{float(cell):.6g}")
