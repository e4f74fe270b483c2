"""When two numbers count as the same, at a number of significant digits."""

import math
from fractions import Fraction

from grader.core.values import Number

_NOISE = Fraction(1, 10**12)


def exact(number: Number) -> Fraction:
    """A float as the decimal that it stands for, without the noise in its last places."""
    return Fraction(f"{number:.14e}") if isinstance(number, float) else Fraction(number)


def last_unit(target: Fraction, digits: int) -> Fraction:
    """One in the last required digit."""
    size = abs(target)
    exponent = math.floor(math.log10(size.numerator) - math.log10(size.denominator))
    lead = Fraction(10) ** exponent
    exponent += (size >= lead * 10) - (size < lead)
    return Fraction(10) ** (exponent - digits + 1)


def _cut(target: Fraction, unit: Fraction) -> Fraction:
    return math.trunc(target / unit) * unit


def shortened(target: Fraction, digits: int) -> set[Fraction]:
    """`target` cut off and rounded; a half may go either way."""
    unit = last_unit(target, digits)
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
    unit = last_unit(goal, digits)
    return abs(value - goal) * 2 <= unit or value == _cut(goal, unit)


def number_is_short(given: Number, target: Number, digits: int) -> bool:
    """Whether `given` is `target` rounded or cut to fewer digits, but at least two."""
    if isinstance(target, int) or target == 0:
        return False
    value, goal = exact(given), exact(target)
    return any(value in shortened(goal, fewer) for fewer in range(2, digits))


def number_rounded(number: Number, digits: int) -> Number:
    """A count stays as it is."""
    return number if isinstance(number, int) or not number else max(shortened(exact(number), digits), key=abs)


def number_confusable(a: Number, b: Number, digits: int) -> bool:
    if a == b or a == 0 or b == 0:
        return -_NOISE <= a - b <= _NOISE
    if (isinstance(a, int) and isinstance(b, int)) or not 0.25 < a / b < 4:
        return False
    x, y = exact(a), exact(b)
    close = abs(x - y) <= max(last_unit(x, digits), last_unit(y, digits)) * Fraction(3, 2)
    return close or any(
        number_agrees(s, b, digits) for fewer in range(2, digits) for s in shortened(x, fewer)
    )
