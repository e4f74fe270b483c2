"""How a Python function becomes one that expressions may call, and the bounds on what it builds."""

import importlib
import math
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, TypeVar

import grader.exercise.topics
from grader.core.values import bits

F = TypeVar("F", bound=Callable[..., Any])

MAX_ITEMS = 100_000
"""The most items that a function may build from a size given as a number."""
MAX_BITS = 10_000
"""The longest numerator or denominator."""


@dataclass(frozen=True)
class Function:
    name: str
    call: Callable[..., Any]
    random: bool = False
    """Takes a `random.Random` as hidden first argument; allowed only in `draw` and `cases`."""
    tex: str | None = None
    """How a call is typeset, with `#1`, `#2` for its arguments."""


_FUNCTIONS: dict[str, Function] = {}


def pure(*, name: str | None = None, tex: str | None = None) -> Callable[[F], F]:
    """List a function. Its docstring is its entry in the reference."""
    return lambda call: _register(call, Function(name or call.__name__, call, tex=tex))


def generator(*, name: str | None = None) -> Callable[[F], F]:
    """List a function that draws from the `random.Random` given as its first argument."""
    return lambda call: _register(call, Function(name or call.__name__, call, random=True))


def _register(call: F, function: Function) -> F:
    if function.name in _FUNCTIONS:
        raise RuntimeError(f"two functions are named {function.name}")
    _FUNCTIONS[function.name] = function
    return call


def bounded(count: int) -> int:
    """`count`, if a function may build that many items."""
    if not 0 <= count <= MAX_ITEMS:
        raise OverflowError(f"a size must be between 0 and {MAX_ITEMS:,}")
    return count


def checked(value: Any) -> Any:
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


@cache
def functions() -> Mapping[str, Function]:
    for module in pkgutil.iter_modules(grader.exercise.topics.__path__, "grader.exercise.topics."):
        importlib.import_module(module.name)
    return dict(_FUNCTIONS)
