"""When two values count as the same, at a number of significant digits."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from fractions import Fraction

from grader.core.values import Number, Table, Value, is_number

_NOISE = Fraction(1, 10**12)


def exact(number: Number) -> Fraction:
    """A float as the decimal that it stands for, without the noise in its last places."""
    return Fraction(f"{number:.14e}") if isinstance(number, float) else Fraction(number)


def _unit(target: Fraction, digits: int) -> Fraction:
    """One in the last required digit."""
    size = abs(target)
    exponent = math.floor(math.log10(size.numerator) - math.log10(size.denominator))
    lead = Fraction(10) ** exponent
    exponent += (size >= lead * 10) - (size < lead)
    return Fraction(10) ** (exponent - digits + 1)


def _cut(target: Fraction, unit: Fraction) -> Fraction:
    return math.trunc(target / unit) * unit


def _shortened(target: Fraction, digits: int) -> set[Fraction]:
    """`target` cut off and rounded; a half may go either way."""
    unit = _unit(target, digits)
    cut = _cut(target, unit)
    return {cut, cut + unit * (1 if target > 0 else -1)} if abs(target - cut) * 2 >= unit else {cut}


def _clearly(given: Number, target: Number, digits: int) -> bool | None:
    """Most answers are so near or so far that floats can tell, at a tenth of the cost of fractions."""
    try:
        value, goal = float(given), float(target)
    except OverflowError:
        return None
    if isinstance(target, int) or not 1e-290 < abs(goal) < 1e290:
        return None
    # A unit of the last digit is between one and ten of these.
    distance = abs(value - goal) / abs(goal) * 10**digits
    return True if distance < 0.4 else False if distance > 11 else None


def number_agrees(given: Number, target: Number, digits: int) -> bool:
    if (verdict := _clearly(given, target, digits)) is not None:
        return verdict
    if given == target:
        return True
    if any(isinstance(number, float) and not math.isfinite(number) for number in (given, target)):
        return False
    if target == 0:
        return -_NOISE <= given <= _NOISE
    value, goal = exact(given), exact(target)
    if isinstance(target, int):
        # A count is exact, but 0.1 * 30 is a fair way to get 3.
        return not isinstance(given, int) and abs(value - goal) <= min(abs(goal) * _NOISE, Fraction(1, 1000))
    unit = _unit(goal, digits)
    return abs(value - goal) * 2 <= unit or value == _cut(goal, unit)


def number_is_short(given: Number, target: Number, digits: int) -> bool:
    """Whether `given` is `target` rounded or cut to fewer digits, but at least two."""
    if isinstance(target, int) or target == 0:
        return False
    value, goal = exact(given), exact(target)
    return any(value in _shortened(goal, fewer) for fewer in range(2, digits))


def cells(value: Value) -> dict[Hashable, Value]:
    """The parts of a table, mapping or sequence by their position; any other value is one cell."""
    if isinstance(value, Table):
        pairs = zip(value.rows, value.cells, strict=True)
        return {
            (row, column): cell
            for row, line in pairs
            for column, cell in zip(value.columns, line, strict=True)
        }
    if isinstance(value, dict | list | tuple) and value:
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {(key, *inner): cell for key, item in items for inner, cell in cells(item).items()}  # type: ignore[misc]
    return {(): value}


def to_digits(value: Value, digits: int) -> Value:
    """`value` with every number but the counts rounded."""
    if isinstance(value, Table):
        return replace(value, cells=to_digits(value.cells, digits))
    if isinstance(value, dict):
        return {key: to_digits(item, digits) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(to_digits(item, digits) for item in value)
    if not isinstance(value, Fraction | float) or value == 0:
        return value
    return max(_shortened(exact(value), digits), key=abs)


def folded(label: str) -> str:
    return " ".join(label.split()).casefold()


def _alike(left: Value, right: Value, numbers: Callable[[Number, Number], bool]) -> bool:
    if is_number(left) or is_number(right):
        return is_number(left) and is_number(right) and numbers(left, right)
    if isinstance(left, str) and isinstance(right, str):
        return folded(left) == folded(right)
    if isinstance(left, frozenset) and isinstance(right, frozenset):
        extra, lacking = left - right, right - left
        return (
            len(extra) == len(lacking)
            and all(any(_alike(a, b, numbers) for a in extra) for b in lacking)
            and all(any(_alike(a, b, numbers) for b in lacking) for a in extra)
        )
    if isinstance(left, Table | dict | list | tuple) and isinstance(right, Table | dict | list | tuple):
        if not left or not right:
            return not left and not right
        ours, theirs = cells(left), cells(right)
        return ours.keys() == theirs.keys() and all(_alike(ours[at], theirs[at], numbers) for at in ours)
    return bool(left == right)


def agrees(given: Value, target: Value, digits: int) -> bool:
    return _alike(given, target, lambda a, b: number_agrees(a, b, digits))


def roughly_agrees(given: Value, target: Value, digits: int) -> bool:
    """Every number agrees, or is only too short."""
    return _alike(given, target, lambda a, b: number_agrees(a, b, digits) or number_is_short(a, b, digits))


def confusable(answer: Value, other: Value, digits: int) -> bool:
    """Whether someone who means one value could write down what is taken for the other."""

    def numbers(a: Number, b: Number) -> bool:
        if a == b or a == 0 or b == 0:
            return -_NOISE <= a - b <= _NOISE
        if (isinstance(a, int) and isinstance(b, int)) or not 0.25 < a / b < 4:
            return False
        x, y = exact(a), exact(b)
        close = abs(x - y) <= max(_unit(x, digits), _unit(y, digits)) * Fraction(3, 2)
        return close or any(
            number_agrees(s, b, digits) for fewer in range(2, digits) for s in _shortened(x, fewer)
        )

    return _alike(answer, other, numbers)
