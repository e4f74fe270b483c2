"""A coding step's examples and hidden cases, with the reference's results."""

from collections.abc import Iterator
from fractions import Fraction
from random import Random
from typing import Any

from grader.core.errors import Place, SpecError
from grader.core.values import Value, plain
from grader.exercise.expr.expression import BoundError, EvaluationError, Expression
from grader.exercise.spec.modules import place_of
from grader.exercise.variants.drawing import seed_for
from grader.exercise.variants.model import Case, Variant
from grader.steps.code.reference import Reference

_ATTEMPTS = 50


def draw(expression: Expression, variant: Variant, group: tuple[str, str], repeats: int) -> list[Value]:
    """The distinct arguments of one of a step's groups."""
    rng = Random(int(seed_for(variant.seed, *group), 16))
    drawn: list[Value] = []
    for _ in range(repeats):
        if (arguments := _draw(expression, variant, rng)) not in drawn:
            drawn.append(arguments)
    return drawn


def _draw(expression: Expression, variant: Variant, rng: Random) -> Value:
    for _ in range(_ATTEMPTS):
        try:
            return expression.evaluate(variant.values, rng)
        except BoundError:
            raise
        except EvaluationError:
            continue
    return expression.evaluate(variant.values, rng)


def solved(reference: Reference, value: Value, step: Place) -> Case:
    # `(5)` is no tuple, but is surely meant as one argument.
    arguments = value if isinstance(value, tuple) else (value,)
    try:
        expected = _built_in(reference.call(*plain(arguments)))
    except (Exception, SystemExit) as error:
        call = f"{reference.name}({repr(list(plain(arguments)))[1:-1][:200]})"
        place = place_of(error, reference.path)
        cause = f"the reference fails on {call}: {type(error).__name__}: {error}"
        raise SpecError(cause, place if place.line else step) from None
    if expected is None:
        raise SpecError(f"the reference '{reference.name}' returns nothing", step)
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
