"""How far from its target rounding can leave an answer.

A margin reaches equally far to both sides, so that a more accurate answer never earns less.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property

from grader.answers.agreement import Position, cells
from grader.answers.digits import (
    ALL_DIGITS,
    exact,
    last_unit,
    number_agrees,
    number_rounded,
    shortened,
    written_digits,
)
from grader.core.values import Number, Value, is_number
from grader.exercise.variants.model import Variant
from grader.steps.carrying import Earlier, Way
from grader.steps.value.rounding import Working
from grader.steps.value.routes import Routes, Term

FURTHEST = Fraction(1, 20)
"""Rounding that the hand-in does not show explains no greater share of the target."""
_MOST_TERMS = 24


class Margins:
    """Around the cells of the first of `ways`. The others differ from it only by rounding."""

    def __init__(
        self, value: Value, ways: Sequence[Way], variant: Variant, digits: int, earlier: Earlier | None = None
    ) -> None:
        """`earlier` is given for the right way, to which routes that the spec does not list may lead too."""
        self._own, self._goals = cells(value), [cells(way.target) for way in ways]
        self._workings = [Working(way, variant, digits, follows=earlier is None) for way in ways[:2]]
        self._digits, self._earlier = digits, earlier

    def explain(self, at: Position) -> bool:
        """Whether rounding to the digits asked for explains the cell."""
        cell, goals = self._own[at], self._goals_at(at)
        if not goals or not is_number(cell):
            return False
        goal, given = goals[0], exact(cell)
        distance, furthest = abs(given - goal), abs(goal) * FURTHEST
        rounded = written_digits(cell) < ALL_DIGITS
        if rounded and any(distance <= self._reach(other, goal, cut=True) for other in goals):
            return True
        if distance > furthest + last_unit(goal, self._digits):
            return False
        if not rounded and self._earlier is not None and isinstance(self._goals[0][at], Fraction):
            # Somebody who gives all digits of a fraction shows exactly which numbers went in.
            results = [*(result.get(at) for result in self._results), *self._by_other_routes(at, goal)]
            return any(
                is_number(result) and number_agrees(cell, result, self._digits + 4) for result in results
            )
        extremes = (
            min(max(x, goal - furthest), goal + furthest) for e in self._extremes for x in e.get(at, ())
        )
        return any(distance <= self._reach(result, goal) for result in extremes) or any(
            distance <= self._reach(result, goal) for result in self._by_other_routes(at, goal)
        )

    def has_two_digits(self, at: Position) -> bool:
        """Whether the cell is rounded, and as accurate as the target cut or rounded to two digits."""
        cell, goals = self._own[at], self._goals_at(at)
        if not goals or not is_number(cell) or self._digits <= 2 or written_digits(cell) == ALL_DIGITS:
            return False
        distance = abs(exact(cell) - goals[0])
        return any(distance <= abs(short - goals[0]) for goal in goals for short in shortened(goal, 2))

    def _goals_at(self, at: Position) -> list[Fraction]:
        """None for a count or a 0, which rounding does not change."""
        goals = [goal.get(at) for goal in self._goals]
        inexact = [exact(goal) for goal in goals if isinstance(goal, Fraction | float) and goal]
        return inexact if isinstance(goals[0], Fraction | float) and goals[0] else []

    def _reach(self, result: Fraction, goal: Fraction, cut: bool = False) -> Fraction:
        """How far from `goal` somebody gets who writes `result` down, perhaps by way of one more digit."""
        twice = exact(number_rounded(number_rounded(result, self._digits + 1), self._digits))
        written = [result, twice]
        if cut:
            half = last_unit(result, self._digits) / 2
            written += [*shortened(result, self._digits), result - half, result + half]
        return max(abs(number - goal) for number in written)

    @cached_property
    def _extremes(self) -> list[Mapping[Position, Sequence[Fraction]]]:
        return [working.extremes() for working in self._workings]

    @cached_property
    def _results(self) -> list[Mapping[Position, Value]]:
        return [cells(result) for working in self._workings for result in working.results()]

    def _by_other_routes(self, at: Position, goal: Fraction) -> list[Fraction]:
        if self._earlier is None or not _fits_a_float(goal):
            return []
        results = {*self._routes.results(float(goal)), *self._as_remainder(at)}
        return [exact(result) for result in results if abs(exact(result) / goal - 1) <= FURTHEST]

    def _as_remainder(self, at: Position) -> Iterator[Number]:
        """What the other shares of the whole, a row or a column leave, where they are right."""
        for axis in (slice(0), slice(1), slice(1, 2)):
            line = {other: self._goals_at(other) for other in self._own if other[axis] == at[axis]}
            others = [(self._own[other], goals) for other, goals in line.items() if other != at and goals]
            shares = [
                cell
                for cell, goals in others
                if is_number(cell) and any(number_agrees(cell, goal, self._digits) for goal in goals)
            ]
            if len(shares) == len(others) and math.isclose(
                sum(goals[0] for goals in line.values() if goals), 1
            ):
                yield 1 - sum(shares)

    @cached_property
    def _routes(self) -> Routes:
        """From the latest rounded answers to related steps, and the other numbers of the calculation."""
        working, earlier = self._workings[0], self._earlier or {}
        needs = working.variant.exercise.needs
        behind = set(working.way.values).union(*(needs.get(name, ()) for name in working.way.values))
        answers = [
            Term(float(true), float(used), 1 + (name in behind))
            for name, own in reversed(list(earlier.items()))
            if not own[0].carried and (name in behind or not behind.isdisjoint(needs[name]))
            for at, true in cells(own[-1].value).items()
            if isinstance(true, Fraction | float) and _fits_a_float(true)
            if is_number(used := cells(own[0].value).get(at)) and written_digits(used) < ALL_DIGITS
        ][: _MOST_TERMS * 2 // 3]
        operands = {
            float(number) for some in working.numbers.values() for number in some if _fits_a_float(number)
        }
        results = {float(goal) for at in self._own for goal in self._goals_at(at)[:1] if _fits_a_float(goal)}
        given = [
            Term(number, number) for number in sorted(operands - results - {term.true for term in answers})
        ]
        return Routes((answers + given)[:_MOST_TERMS], working.digits)


def _fits_a_float(number: Number) -> bool:
    return 1e-100 < abs(exact(number)) < 1e100
