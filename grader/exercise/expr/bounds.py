"""Bounds on the size of values."""

import math
from fractions import Fraction
from typing import Any, TypeAlias

from grader.exercise.topics.registry import MAX_BITS, MAX_ITEMS

Operand: TypeAlias = Any
"""A value during evaluation. The language has no static types: what does not fit raises, and is reported."""


def bits(number: int | Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def checked(value: Operand) -> Operand:
    """`value`, if it is finite and of a size that can be worked with."""
    kind = type(value)
    if kind is int or kind is Fraction:
        if bits(value) > MAX_BITS:
            raise OverflowError(f"a number has more than {MAX_BITS:,} bits")
    elif kind is float:
        if not math.isfinite(value):
            raise ValueError("the result is not a finite number")
    elif kind is complex:
        raise ValueError("the result is not a real number")
    elif kind is set:
        return frozenset(value)
    elif isinstance(value, str | list | tuple) and len(value) > MAX_ITEMS:
        raise OverflowError(f"a value has more than {MAX_ITEMS:,} items")
    return value
