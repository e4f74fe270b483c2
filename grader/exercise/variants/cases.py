"""A coding step's examples and hidden cases, with the reference's results."""

from collections.abc import Iterator
from fractions import Fraction
from random import Random
from typing import Any

from grader.core.errors import SpecError
from grader.core.values import Value, plain
from grader.exercise.expr.expression import BoundError, EvaluationError, Expression
from grader.exercise.spec.model import CodeStep
from grader.exercise.spec.modules import place_of
from grader.exercise.variants.drawing import seed_for
from grader.exercise.variants.model import Case, Variant

_ATTEMPTS = 50


def examples(variant: Variant, step: CodeStep) -> list[Case]:
    return [_case(step, example.evaluate(variant.values)) for example in step.examples]


def hidden(variant: Variant, step: CodeStep) -> dict[str, list[Case]]:
    groups = {}
    for group, expression in step.cases.items():
        rng = Random(int(seed_for(variant.seed, step.name, group), 16))
        drawn: list[Value] = []
        for _ in range(step.repeats):
            if (args := _draw(expression, variant, rng)) not in drawn:
                drawn.append(args)
        groups[group] = [_case(step, args) for args in drawn]
    return groups


def _draw(expression: Expression, variant: Variant, rng: Random) -> Value:
    for _ in range(_ATTEMPTS):
        try:
            return expression.evaluate(variant.values, rng)
        except BoundError:
            raise
        except EvaluationError:
            continue
    return expression.evaluate(variant.values, rng)


def _case(step: CodeStep, value: Value) -> Case:
    # `(5)` is no tuple, but is surely meant as one argument.
    arguments = value if isinstance(value, tuple) else (value,)
    try:
        expected = _built_in(step.reference.call(*plain(arguments)))
    except (Exception, SystemExit) as error:
        call = f"{step.name}({repr(list(plain(arguments)))[1:-1][:200]})"
        place = place_of(error, step.reference.path)
        cause = f"the reference fails on {call}: {type(error).__name__}: {error}"
        raise SpecError(cause, place if place.line else step.place) from None
    if expected is None:
        raise SpecError(f"the reference '{step.name}' returns nothing", step.place)
    return Case(plain(arguments), expected)


def _built_in(result: Any) -> Any:
    """A reference may use NumPy or generators."""
    if result is None or type(result) in (bool, int, float, str):
        if result != result:
            raise ValueError("it returns NaN, which is never right")
        return result
    if hasattr(result, "tolist") and not hasattr(result, "to_dict"):
        return _built_in(result.tolist())
    if isinstance(result, dict):
        return {_built_in(key): _built_in(item) for key, item in result.items()}
    for kind in (tuple, list, set, frozenset):
        if isinstance(result, kind):
            return kind(map(_built_in, result))
    if isinstance(result, Iterator | range):
        return [_built_in(item) for item in result]
    if isinstance(result, Fraction):
        return float(result)
    raise TypeError(f"it returns a {type(result).__name__}, which is not a plain value")
