"""Python's operators, made exact and bounded."""

import ast
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from grader.core.values import bits
from grader.exercise.topics.registry import MAX_BITS, bounded

Operand: TypeAlias = Any
"""A value during evaluation. The language has no static types: what does not fit raises, and is reported."""


def divide(left: Operand, right: Operand) -> Operand:
    return Fraction(left, right) if isinstance(left, int) and isinstance(right, int) else left / right


def multiply(left: Operand, right: Operand) -> Operand:
    for items, times in ((left, right), (right, left)):
        if isinstance(items, str | list | tuple) and isinstance(times, int):
            bounded(len(items) * max(times, 0))
    return left * right


def power(base: Operand, exponent: Operand) -> Operand:
    if (
        isinstance(base, int | Fraction)
        and isinstance(exponent, int | Fraction)
        and exponent.denominator == 1
    ):
        if (bits(base) - 1) * abs(exponent.numerator) > MAX_BITS:
            raise OverflowError(f"a number has more than {MAX_BITS:,} bits")
        if exponent < 0 or isinstance(exponent, Fraction):
            return Fraction(base) ** int(exponent)
    return base**exponent


def remainder(left: Operand, right: Operand) -> Operand:
    if isinstance(left, str):
        raise TypeError("% does not format text here")
    return left % right


def truth(value: Operand) -> bool:
    # The word "false" would count as true.
    if isinstance(value, str):
        raise TypeError(f"the word {value!r} is not a condition; write True or False, or compare it")
    return bool(value)


BINARY: dict[type[ast.operator], Callable[[Operand, Operand], Operand]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: multiply,
    ast.Div: divide,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: remainder,
    ast.Pow: power,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.BitXor: lambda left, right: left ^ _no_number(right),
}
UNARY: dict[type[ast.unaryop], Callable[[Operand], Operand]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: lambda value: not truth(value),
}
COMPARISONS: dict[type[ast.cmpop], Callable[[Operand, Operand], Operand]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}


def _no_number(value: Operand) -> Operand:
    if not isinstance(value, frozenset | bool):
        raise TypeError("^ is for sets; write ** for a power")
    return value
