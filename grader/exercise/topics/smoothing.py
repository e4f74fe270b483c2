"""Estimates that give unseen events a probability above zero."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from grader.core.values import Number, Table, Value
from grader.exercise.topics.probability import share
from grader.exercise.topics.registry import pure


@pure(tex=r"\frac{#1 + #4}{#2 + #4 \cdot #3}")
def add_k(count: Number, total: Number, size: Number, k: Number) -> Number:
    """(count + k) / (total + k · size), where `size` is the number of values that can occur."""
    if k < 0:
        raise ValueError("k must not be negative")
    return share(count + k, total + k * size)


@pure(tex=r"\frac{#1 + 1}{#2 + 1}")
def lecture_rule(count: Number, total: Number) -> Number:
    """(count + 1) / (total + 1). It removes zeros, but a feature's estimates add up to more than 1."""
    return share(count + 1, total + 1)


@pure()
def add_k_table(counts: Table, totals: Mapping[Value, Number], size: Number, k: Number = 1) -> Table:
    """`add_k` for every cell of a table of counts, with the total of its column taken from `totals`.

    The table may hold only some of the `size` values. For word presence, `totals` are the numbers of
    documents and `size` is 2. With `k=0` nothing is smoothed.
    """
    return _estimates(counts, lambda count, column: add_k(count, totals[column], size, k))


@pure()
def lecture_rule_table(counts: Table, totals: Mapping[Value, Number]) -> Table:
    """`lecture_rule` for every cell of a table of counts, with its column's total taken from `totals`."""
    return _estimates(counts, lambda count, column: lecture_rule(count, totals[column]))


def _estimates(counts: Table, estimate: Callable[[Number, Value], Number]) -> Table:
    cells = tuple(tuple(map(estimate, row, counts.columns)) for row in counts.numbers)
    return replace(counts, cells=cells)
