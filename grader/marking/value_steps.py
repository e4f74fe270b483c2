"""The verdict on a value: the first of the design's list that applies."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from grader.answers.agreement import agrees, cells, roughly_agrees
from grader.core.notes import Note, note
from grader.core.results import Verdict
from grader.core.values import Value, is_number
from grader.exercise.spec.model import ValueStep
from grader.exercise.variants.model import Variant
from grader.exercise.variants.solving import mistaken
from grader.marking.carrying import Own, Reckoning, reckonings

IMPRECISE_CREDIT = Fraction(1, 2)


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    credit: Fraction
    reasons: tuple[Note, ...] = ()
    mistake: str | None = None


_CORRECT = Judgement("correct", Fraction(1))


def judge(value: Value, variant: Variant, step: ValueStep, own: Mapping[str, Own]) -> Judgement:
    true, digits = variant.values[step.name], variant.digits_for(step)
    if agrees(value, true, digits):
        return _CORRECT
    in_mistakes = frozenset[str]().union(*(mistake.value.names for mistake in step.mistakes))
    ways = [Reckoning(variant.values, true, ()), *reckonings(variant, step, own, in_mistakes)]
    for route in step.routes:
        ways += reckonings(variant, replace(step, value=route), own, in_mistakes | route.names)
    solved = [way for way in ways if way.target is not None]
    sound = [way.target for way in solved if not way.carried]
    if any(agrees(value, target, digits) for target in sound) or _share(value, sound, digits) == 1:
        return Judgement("correct", Fraction(1), (note("marking.own_rounding"),))
    for way in sorted(solved, key=lambda way: len(way.carried)):
        if way.carried and agrees(value, way.target, digits):
            return Judgement("follow_through", Fraction(1), (_carried(variant, way, "follow_through"),))
    for way in ways:
        results = {} if way.suspect else mistaken(variant, step, way.values)
        for mistake in step.mistakes:
            if mistake.name in results and agrees(value, results[mistake.name], digits):
                reasons = (_carried(variant, way, "carried"),) if way.carried else ()
                return Judgement("mistake", mistake.credit, reasons, mistake.name)
    share, best = max(
        ((_share(value, [way.target, *sound], digits), way) for way in solved), key=lambda p: p[0]
    )
    if share == 1:
        return Judgement("follow_through", share, (_carried(variant, best, "follow_through"),))
    for way in sorted(solved, key=lambda way: len(way.carried)):
        if roughly_agrees(value, way.target, digits):
            carried = (_carried(variant, way, "carried"),) if way.carried else ()
            # A cell that is only too short must not cost more than a wrong one.
            credit = max(IMPRECISE_CREDIT, share)
            return Judgement("imprecise", credit, (note("marking.imprecise", digits=digits), *carried))
    if share:
        return Judgement("partial", share, tuple(_cell_reasons(value, variant, best, share, digits)))
    return Judgement("wrong", Fraction(0), tuple(_hints(value, true, digits)))


def _share(value: Value, targets: Sequence[Value], digits: int) -> Fraction:
    """The share of cells that agree with one of `targets`."""
    own, goals = cells(value), [cells(target) for target in targets]
    if (
        isinstance(value, list | tuple)
        and isinstance(targets[0], list | tuple)
        and len(value) != len(targets[0])
    ):
        return Fraction(0)
    right = sum(
        any(at in goal and agrees(cell, goal[at], digits) for goal in goals) for at, cell in own.items()
    )
    return Fraction(right, len(own.keys() | goals[0].keys()))


def _carried(variant: Variant, way: Reckoning, key: str) -> Note:
    return note(f"marking.{key}", steps=", ".join(variant.prefix + name for name in way.carried))


def _cell_reasons(
    value: Value, variant: Variant, way: Reckoning, share: Fraction, digits: int
) -> Iterator[Note]:
    own = cells(value)
    total = len(own.keys() | cells(way.target).keys())
    yield note("marking.some_cells", right=round(share * total), total=total)
    if way.carried:
        yield _carried(variant, way, "carried")
    if blank := sum(cell is None for cell in own.values()):
        yield note("marking.blank_cells", count=blank)
    goal = cells(way.target)
    short = [at for at in own.keys() & goal.keys() if not agrees(own[at], goal[at], digits)]
    if any(roughly_agrees(own[at], goal[at], digits) for at in short):
        yield note("marking.short_cells", digits=digits)


def _hints(value: Value, true: Value, digits: int) -> Iterator[Note]:
    """What a tutor would say without giving the answer."""
    if isinstance(true, frozenset):
        if true - value:
            yield note("marking.set_lacks")
        if value - true:
            yield note("marking.set_extra")
    elif isinstance(true, list | tuple) and len(value) != len(true):
        yield note("marking.length")
    elif is_number(true) and true != 0:
        if isinstance(true, int):
            yield from [note("marking.count")] * (not isinstance(value, int))
        elif agrees(value / 100, true, digits):
            yield note("marking.percent")
        elif agrees(-value, true, digits):
            yield note("marking.sign")
        elif abs(value - Fraction(true)) * 20 <= abs(Fraction(true)) or (value and agrees(value, true, 1)):
            yield note("marking.close", digits=digits)
