"""Bounds on the size of values and on the work that one expression may do."""

import math
from fractions import Fraction
from random import Random
from typing import Any, TypeAlias

from grader.core.values import Table
from grader.exercise.topics.registry import MAX_BITS, MAX_ITEMS

Operand: TypeAlias = Any
"""A value during evaluation. The language has no static types: what does not fit raises, and is reported."""

MAX_WORK = 1_000_000
MAX_DEPTH = 30
_SCALARS = frozenset({int, Fraction, float, bool, type(None)})


class Evaluation:
    """One evaluation: its source of randomness and the work left."""

    __slots__ = ("left", "rng")

    def __init__(self, rng: Random | None) -> None:
        self.rng = rng
        self.left = MAX_WORK

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise OverflowError(f"it takes more than {MAX_WORK:,} operations")

    def weigh(self, value: Operand, depth: int = 0) -> Operand:
        """Charge for every item inside `value`: shared lists make a value far larger than its memory."""
        if type(value) in _SCALARS:
            return value
        if isinstance(value, str):
            self.spend(len(value) >> 4)
        elif isinstance(value, Table):
            self.weigh(value.cells, depth + 1)
        elif isinstance(value, list | tuple | frozenset | dict):
            if depth > MAX_DEPTH:
                raise OverflowError(f"a value is nested more than {MAX_DEPTH} deep")
            self.spend(len(value))
            for item in value.values() if isinstance(value, dict) else value:
                if type(item) not in _SCALARS:
                    self.weigh(item, depth + 1)
        return value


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
