"""Arithmetic and collections."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sized
from fractions import Fraction
from typing import Any

from grader.core.values import Number, T, Table, UndefinedError, Value, listed, order, whole
from grader.exercise.topics.registry import bounded, checked, pure

Scores = Mapping[Value, Number] | Iterable[Number]


def _numbers(items: Iterable[T]) -> list[T]:
    # Python would take a mapping's keys, and numeric keys would give a wrong answer silently.
    if isinstance(items, dict):
        raise TypeError("this is a mapping; take its .values() or .keys()")
    return listed(items)


def _candidates(arguments: tuple[Any, ...]) -> Iterable[Value]:
    return _numbers(arguments[0]) if len(arguments) == 1 else arguments


@pure(name="abs", tex=r"\left|#1\right|")
def absolute(x: Number) -> Number:
    """`x` without its sign."""
    return x if x >= 0 else -x


@pure(name="min")
def smallest(*items: Value) -> Value:
    """The smallest of the arguments, or of one collection."""
    return min(_candidates(items), key=order)


@pure(name="max")
def largest(*items: Value) -> Value:
    """The largest of the arguments, or of one collection."""
    return max(_candidates(items), key=order)


@pure(name="sum")
def add_up(items: Iterable[Any], start: Any = 0) -> Any:
    """The sum of `items`."""
    for item in _numbers(items):
        start = checked(start + item)
        if isinstance(start, list | tuple):
            bounded(len(start) * 10)
    return start


@pure()
def prod(items: Iterable[Number]) -> Number:
    """The product of `items`; 1 if there are none."""
    result: Number = 1
    for item in _numbers(items):
        if not isinstance(item, int | Fraction | float):
            raise TypeError("prod() multiplies numbers only")
        result = checked(result * item)
    return result


@pure()
def mean(items: Iterable[Number]) -> Number:
    """The arithmetic mean of `items`."""
    numbers = _numbers(items)
    result: Number = add_up(numbers, Fraction(0)) / len(numbers)
    return result


@pure(name="len", tex=r"\left|#1\right|")
def size(items: Sized) -> int:
    """The number of items."""
    return len(items)


@pure(name="round")
def rounded(x: Number, places: int | None = None) -> Number:
    """`x` to `places` decimals, or to a whole number. Halves go away from zero, as in school."""
    scale = Fraction(10) ** max(-300, min(300, whole(places or 0)))
    units = math.floor(abs(Fraction(x)) * scale + Fraction(1, 2)) * (-1 if x < 0 else 1)
    return units if places is None else units / scale


@pure(tex=r"\left\lfloor #1\right\rfloor")
def floor(x: Number) -> int:
    """The largest whole number not above `x`."""
    return math.floor(x)


@pure(tex=r"\left\lceil #1\right\rceil")
def ceil(x: Number) -> int:
    """The smallest whole number not below `x`."""
    return math.ceil(x)


@pure(name="int", tex="#1")
def count(x: Number) -> int:
    """`x` cut to a whole number. As an answer it is a count, which must be exact."""
    return int(x)


@pure(tex=r"\sqrt{#1}")
def sqrt(x: Number) -> float:
    """The square root."""
    return math.sqrt(x)


@pure(tex="e^{#1}")
def exp(x: Number) -> float:
    """e to the power of `x`."""
    return math.exp(x)


def _logarithm(of: Callable[[float], float], x: Number) -> float:
    if x <= 0:
        raise UndefinedError("a logarithm needs a positive number")
    if isinstance(x, Fraction) and not 1e-300 < x < 1e300:
        return of(x.numerator) - of(x.denominator)
    return of(x if isinstance(x, int) else float(x))


@pure()
def log(x: Number, base: Number | None = None) -> float:
    """The logarithm to `base`; the natural one without it."""
    if base in (2, 10):
        return log2(x) if base == 2 else log10(x)
    return _logarithm(math.log, x) / (1 if base is None else _logarithm(math.log, base))


@pure(tex=r"\log_2\left(#1\right)")
def log2(x: Number) -> float:
    """The logarithm to base 2."""
    return _logarithm(math.log2, x)


@pure(tex=r"\log_{10}\left(#1\right)")
def log10(x: Number) -> float:
    """The logarithm to base 10."""
    return _logarithm(math.log10, x)


def _at_most(n: int, limit: int) -> int:
    if n > limit:
        raise OverflowError(f"n may be at most {limit:,}")
    return whole(n)


@pure(tex=r"\binom{#1}{#2}")
def comb(n: int, k: int) -> int:
    """The number of ways to choose `k` of `n` items."""
    return math.comb(_at_most(n, 10_000), whole(k))


@pure(tex=r"\left(#1\right)!")
def factorial(n: int) -> int:
    """1 · 2 · … · `n`."""
    return math.factorial(_at_most(n, 1_000))


@pure(name="range")
def numbers_between(*bounds: int) -> list[int]:
    """`range(stop)` or `range(start, stop, step)`, as in Python: `stop` is left out."""
    numbers = range(*map(whole, bounds))
    bounded(len(numbers))
    return list(numbers)


@pure(name="sorted")
def in_order(items: Iterable[Value], reverse: bool = False) -> list[Value]:
    """A sorted list. Cards sort by suit, then rank."""
    return sorted(listed(items), key=order, reverse=reverse)


@pure(name="reversed")
def backwards(items: Iterable[Value]) -> list[Value]:
    """The items from last to first."""
    return listed(items)[::-1]


@pure(name="zip")
def side_by_side(*sequences: Iterable[Value]) -> list[tuple[Value, ...]]:
    """Tuples of the first items, the second items, and so on, as far as the shortest goes."""
    return list(zip(*map(listed, sequences), strict=False))


@pure(name="enumerate")
def numbered(items: Iterable[Value], start: int = 0) -> list[tuple[int, Value]]:
    """Pairs of position and item."""
    return list(enumerate(listed(items), start))


@pure(name="list")
def as_list(items: Iterable[Value] = ()) -> list[Value]:
    """The items as a list; those of a set in sorted order."""
    return listed(items)


@pure(name="tuple")
def as_tuple(items: Iterable[Value] = ()) -> tuple[Value, ...]:
    """The items as a tuple; those of a set in sorted order."""
    return tuple(listed(items))


@pure(name="set")
def as_set(items: Iterable[Value] = ()) -> frozenset[Value]:
    """The distinct items."""
    return frozenset(listed(items))


@pure(name="dict")
def as_dict(pairs: Mapping[Value, Value] | Iterable[tuple[Value, Value]] = ()) -> dict[Value, Value]:
    """A mapping from `(key, value)` pairs."""
    return dict(pairs if isinstance(pairs, Mapping) else listed(pairs))


@pure(name="str")
def as_text(value: Value) -> str:
    """A number, card or label as a label."""
    if isinstance(value, list | tuple | frozenset | dict | Table):
        raise TypeError("str() takes a number, a card or a label")
    return str(value)


@pure(name="any")
def some(conditions: Iterable[bool]) -> bool:
    """Whether at least one condition holds."""
    return any(_numbers(conditions))


@pure(name="all")
def every(conditions: Iterable[bool]) -> bool:
    """Whether every condition holds."""
    return all(_numbers(conditions))


@pure()
def counts(items: Iterable[Value]) -> dict[Value, int]:
    """How often each item occurs, in order of first occurrence."""
    return dict(Counter(listed(items)))


def _best(scores: Scores, sign: int) -> Value:
    pairs: list[tuple[Value, Number]] = list(
        scores.items() if isinstance(scores, Mapping) else enumerate(listed(scores))
    )
    ranked = sorted(pairs, key=lambda pair: -sign * pair[1])
    if len(ranked) > 1:
        first, second = ranked[0][1], ranked[1][1]
        noisy = isinstance(first, float) or isinstance(second, float)
        if first == second or (noisy and math.isclose(first, second, rel_tol=1e-12)):
            raise UndefinedError("two entries are tied")
    return ranked[0][0]


@pure(tex=r"\operatorname{argmax}#1")
def argmax(scores: Scores) -> Value:
    """The key of a mapping's largest value, or its position (from 0) in a sequence. A tie is drawn again."""
    return _best(scores, 1)


@pure(tex=r"\operatorname{argmin}#1")
def argmin(scores: Scores) -> Value:
    """The key of a mapping's smallest value, or its position (from 0) in a sequence. A tie is drawn again."""
    return _best(scores, -1)
