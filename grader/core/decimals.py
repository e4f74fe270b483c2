"""The decimal digits of a number, and whether they are all of it."""

import math
from dataclasses import dataclass
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from grader.core.values import Number

EXACT_DIGITS = 12
"""A decimal that needs more digits than this counts as never ending."""

_WIDE = Context(prec=60, rounding=ROUND_DOWN)
# The last digits of a float are noise: 0.1 + 0.2 is 0.3.
_FLOAT = Context(prec=15)


@dataclass(frozen=True, slots=True)
class Digits:
    mantissa: str
    """With a decimal point and, if negative, a hyphen."""
    exponent: int = 0
    exact: bool = True

    def __str__(self) -> str:
        return f"{self.mantissa}e{self.exponent}" if self.exponent else self.mantissa


def exactly(number: Number) -> Digits | None:
    """All the digits, if there are few."""
    if isinstance(number, int) and abs(number) < 10**60:
        return Digits(str(number))
    if isinstance(number, float) and not math.isfinite(number):
        return Digits("NaN" if math.isnan(number) else "∞" if number > 0 else "-∞")
    value = _decimal(number)
    if len(value.as_tuple().digits) > EXACT_DIGITS or (isinstance(number, Fraction) and value != number):
        return None
    return _written(value, exact=True)


def rounded(number: Number, digits: int, *, cut: bool = False) -> Digits:
    """To `digits` significant digits, but with the whole part in full. `cut` drops the rest unrounded."""
    if isinstance(number, float) and not math.isfinite(number):
        return exactly(number) or Digits("NaN")
    value = _decimal(number)
    if 0 < value.adjusted() < 15:
        digits = max(digits, value.adjusted() + 1 + cut)
    short = Context(prec=digits, rounding=ROUND_DOWN if cut else ROUND_HALF_UP).plus(value)
    return _written(short, exact=short == value)


def _decimal(number: Number) -> Decimal:
    if isinstance(number, float):
        return _FLOAT.create_decimal_from_float(number).normalize(_WIDE)
    return _WIDE.divide(number.numerator, number.denominator).normalize(_WIDE)


def _written(value: Decimal, *, exact: bool) -> Digits:
    if not value:
        return Digits("0")
    exponent = value.adjusted()
    if -5 < exponent < 15:
        return Digits(f"{value:f}", 0, exact)
    return Digits(f"{value.scaleb(-exponent, _WIDE):f}", exponent, exact)
