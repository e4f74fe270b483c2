"""Random numbers, items and tables."""

import math
from collections.abc import Iterable
from fractions import Fraction
from random import Random

from grader.core.values import Number, Table, Value, listed, whole
from grader.exercise.topics.registry import bounded, generator
from grader.exercise.topics.tables import table


@generator()
def randint(rng: Random, a: int, b: int) -> int:
    """A whole number from `a` to `b`, both included."""
    if a > b:
        raise ValueError(f"there is no number from {a} to {b}")
    return rng.randint(whole(a), whole(b))


@generator()
def uniform(rng: Random, a: Number, b: Number, places: int = 2) -> Fraction:
    """An exact decimal with `places` decimals from `a` to `b`, both included."""
    if not 0 <= places <= 15:
        raise ValueError("places must be between 0 and 15")
    scale = 10 ** whole(places)
    return Fraction(randint(rng, math.ceil(a * scale), math.floor(b * scale)), scale)


@generator()
def choice(rng: Random, items: Iterable[Value]) -> Value:
    """One of `items`."""
    return rng.choice(listed(items))


@generator()
def sample(rng: Random, items: Iterable[Value], k: int) -> list[Value]:
    """`k` of `items`, without replacement."""
    return rng.sample(listed(items), whole(k))


@generator()
def choices(
    rng: Random, items: Iterable[Value], k: int, weights: Iterable[Number] | None = None
) -> list[Value]:
    """`k` of `items`, with replacement; in proportion to `weights`, if given."""
    shares = None if weights is None else [float(weight) for weight in weights]
    return rng.choices(listed(items), shares, k=bounded(whole(k)))


@generator()
def shuffled(rng: Random, items: Iterable[Value]) -> list[Value]:
    """`items` in a random order."""
    result = listed(items)
    rng.shuffle(result)
    return result


@generator()
def random_table(
    rng: Random,
    rows: Iterable[Value],
    columns: Iterable[Value],
    low: int,
    high: int,
    row_title: str = "",
    column_title: str = "",
) -> Table:
    """A table of whole numbers from `low` to `high`, both included."""
    rows, columns = listed(rows), listed(columns)
    bounded(len(rows) * len(columns))
    cells = [[randint(rng, low, high) for _ in columns] for _ in rows]
    return table(rows, columns, cells, row_title, column_title)
