"""Short routes to an answer that the spec does not list, found by their exact result."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import product
from operator import add, mul, sub, truediv
from typing import NamedTuple

_NOISE = 1e-11


class Term(NamedTuple):
    true: float
    used: float
    """As the student has it."""
    support: int = 0
    """How likely it is to be built on: 2 for an answer that the step uses, 1 for a related one, else 0."""


class Routes:
    """Every calculation with up to three of `terms`, in which any share may be taken from 1.

    Small numbers give many a result by chance, so each operation needs one point of support.
    """

    def __init__(self, terms: Sequence[Term], digits: int) -> None:
        self._digits = digits
        rests = [Term(1 - term.true, 1 - term.used, term.support) for term in terms if 0 < term.true < 1]
        self._terms = [term for term in (*terms, *rests) if term.true and term.used]
        pairs = [
            Term(operation(a.true, b.true), operation(a.used, b.used), a.support + b.support - 1)
            for a, b in product(self._terms, repeat=2)
            for operation in (add, sub, mul, truediv)
        ]
        self._inner = sorted(term for term in self._terms + pairs if term.true and term.used)

    def results(self, goal: float) -> Iterator[float]:
        """What the routes to `goal` give with the student's numbers, with and without rounding on the way."""
        yield from self._towards(goal)
        if 0 < goal < 1:
            for result in self._towards(1 - goal):
                yield from (1 - result, 1 - self._rounded(result))

    def _towards(self, goal: float) -> Iterator[float]:
        yield from (term.used for term in self._equal_to(goal) if term.support > 0)
        for last in self._terms:
            for finish, needed in (
                (add, goal - last.true),
                (sub, goal + last.true),
                (mul, goal / last.true),
                (truediv, goal * last.true),
                (_taken_from, last.true - goal),
                (_dividing, last.true / goal),
            ):
                for inner in self._equal_to(needed):
                    if inner.support + last.support > 0:
                        yield from (
                            finish(used, last.used) for used in (inner.used, self._rounded(inner.used))
                        )

    def _equal_to(self, true: float) -> Sequence[Term]:
        margin = abs(true) * _NOISE
        low = bisect_left(self._inner, true - margin, key=lambda term: term.true)
        return self._inner[low : bisect_right(self._inner, true + margin, low, key=lambda term: term.true)]

    def _rounded(self, number: float) -> float:
        return float(f"{number * (1 + _NOISE):.{self._digits}g}")


def _taken_from(part: float, whole: float) -> float:
    return whole - part


def _dividing(divisor: float, dividend: float) -> float:
    return dividend / divisor
