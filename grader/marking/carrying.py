"""What a step comes to from the student's own earlier answers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

from grader.answers.agreement import cells, to_digits
from grader.core.values import Value, is_number
from grader.exercise.expr.expression import EvaluationError
from grader.exercise.spec.model import ValueStep
from grader.exercise.variants.model import Variant

_ALL_MIXTURES = 5


@dataclass(frozen=True)
class Own:
    """An earlier answer that may be carried forward."""

    value: Value
    correct: bool


@dataclass(frozen=True)
class Reckoning:
    """The exercise as a student may have worked it."""

    values: Mapping[str, Value]
    target: Value
    """None if the step cannot be computed from `values`, or would be free."""
    carried: tuple[str, ...]
    """The wrong answers that went in."""
    suspect: bool = False


def plausible(value: Value, true: Value, step: ValueStep) -> bool:
    own, right = cells(value), cells(true)
    if any(cell is None for cell in own.values()):
        return False
    numbers = [cell for cell in right.values() if is_number(cell)]
    given = [cell for cell in own.values() if is_number(cell)]
    if not numbers:
        return True
    if own.keys() != right.keys():
        return False
    if step.probability is None and all(isinstance(number, int) for number in numbers):
        return all(isinstance(number, int) and (number >= 0 or min(numbers) < 0) for number in given)
    probability = all(0 <= n <= 1 for n in numbers) if step.probability is None else step.probability
    return not probability or all(0 <= number <= 1 for number in given)


def reckonings(
    variant: Variant, step: ValueStep, own: Mapping[str, Own], also: frozenset[str]
) -> Iterator[Reckoning]:
    """One for each mixture of own and true earlier values: a calculator may still hold the true ones."""
    exercise, true = variant.exercise, variant.values
    needed = exercise.needs[step.name].union(also, *(exercise.needs.get(name, ()) for name in also)) - {
        step.name
    }
    differing = [name for name in own if name in needed and own[name].value != true[name]]
    for chosen in _mixtures(differing, own):
        values = dict(true)
        changed = set(chosen)
        try:
            for name, expression in exercise.graph.items():
                if name in chosen:
                    values[name] = own[name].value
                elif name in needed and changed & expression.names and (name not in own or name in differing):
                    values[name] = expression.evaluate(values)
                    changed.add(name)
        except EvaluationError:
            continue
        carried = tuple(name for name in chosen if not own[name].correct)
        suspect = any(_is_trivial(own[name].value, true[name]) for name in carried)
        try:
            target = step.value.evaluate(values)
        except EvaluationError:
            target = None
        if suspect and target is not None and _is_free(target, step, values, true):
            target = None
        yield Reckoning(values, target, carried, suspect)
    if rounded := {name for name in differing if own[name].correct}:
        yield from _with_spare_digits(variant, step, rounded, needed)


def _with_spare_digits(
    variant: Variant, step: ValueStep, rounded: set[str], needed: frozenset[str]
) -> Iterator[Reckoning]:
    """On paper, people write down the digits asked for and work on with one or two more."""
    digits = {other.name: variant.digits_for(other) for other in variant.exercise.steps}
    for spare in (1, 2):
        values = dict(variant.values)
        try:
            for name, expression in variant.exercise.graph.items():
                if name in needed and variant.exercise.needs[name] & rounded:
                    values[name] = expression.evaluate(values)
                if name in rounded:
                    values[name] = to_digits(values[name], digits[name] + spare)
            yield Reckoning(values, step.value.evaluate(values), ())
        except EvaluationError:
            continue


def _mixtures(names: list[str], own: Mapping[str, Own]) -> list[tuple[str, ...]]:
    count = len(names)
    sizes = range(count, 0, -1) if count <= _ALL_MIXTURES else (count, count - 1, 1)
    mixtures = [mixture for size in sizes for mixture in combinations(names, size)]
    if count > _ALL_MIXTURES:
        mixtures += [tuple(name for name in names if own[name].correct is right) for right in (True, False)]
    return [mixture for mixture in mixtures if mixture]


def _is_extreme(value: Value) -> bool:
    if isinstance(value, frozenset):
        return not value
    return all(is_number(cell) and cell in (0, 1) for cell in cells(value).values())


def _is_trivial(value: Value, true: Value) -> bool:
    """A 0 or 1 where the truth is neither. Any set may be all or nothing of its universe."""
    return isinstance(value, frozenset) or (_is_extreme(value) and not _is_extreme(true))


def _is_free(target: Value, step: ValueStep, values: Mapping[str, Value], true: Mapping[str, Value]) -> bool:
    """Whether no work is left.

    The result is 0 or 1, a copy of an input, made from nothing, or a decision that a 0 or 1 settles.
    """
    if _is_extreme(target):
        return True
    decision = isinstance(target, str | bool)
    for name in step.value.names & true.keys():
        value = values[name]
        if is_number(value) and value == target and true[name] != true[step.name]:
            return True
        if (decision or not is_number(value)) and _is_extreme(value) and not _is_extreme(true[name]):
            return True
    return False
