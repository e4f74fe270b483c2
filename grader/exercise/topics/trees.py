"""Decision trees: impurity, the choice of a split, and reading a tree.

A data set is a table with one row per example and one column per feature or class. A tree is what
`tree_diagram` draws: a class label, or `(feature, {value: tree, ...})`.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random

from grader.core.values import Number, Table, UndefinedError, Value, listed
from grader.exercise.topics.naive_bayes import count_table
from grader.exercise.topics.registry import bounded, generator, pure

Counts = Mapping[Value, Number] | Sequence[Number]

_TIE = 1e-12
"""Gains that are equal on paper differ by less than this as floats."""


@pure(tex="H(#1)")
def entropy(counts: Counts, base: Number = 2) -> float:
    """−Σ p log p of the class shares in `counts` (a list or mapping of counts or probabilities).

    In bits, unless `base` is another, such as 10 or `exp(1)`. 0 log 0 counts as 0.
    """
    return math.fsum(share * math.log2(1 / share) for share in _shares(counts) if share) / _bits(base)


@pure()
def purity(counts: Counts) -> Fraction:
    """The share of the commonest class in `counts`."""
    return max(_shares(counts))


@pure()
def gini(counts: Counts) -> Fraction:
    """The Gini impurity 1 − Σ p² of the class shares in `counts`."""
    return Fraction(1) - sum(share * share for share in _shares(counts))


@pure()
def split_counts(data: Table, feature: Value, target: Value) -> Table:
    """The examples of `data` counted by `feature` (rows) and by the class in column `target`, both sorted."""
    values, labels = _column(data, feature), _column(data, target)
    counts = count_table(zip(values, labels, strict=True), set(values), set(labels))
    return replace(counts, row_title=str(feature), column_title=str(target))


@pure()
def split_entropy(split: Table, base: Number = 2) -> float:
    """The entropy left after a split: that of each child (a row of class counts), weighted by its size."""
    weights = _shares([sum(child) for child in split.numbers])
    children = zip(weights, split.numbers, strict=True)
    return math.fsum(weight * entropy(child, base) for weight, child in children if weight)


@pure()
def information_gain(split: Table, base: Number = 2) -> float:
    """The parent's entropy minus `split_entropy(split)`. Each row holds the class counts of one child."""
    # As mutual information, so that a useless split gives exactly 0 rather than float noise.
    parent = _shares([sum(column) for column in zip(*split.numbers, strict=True)])
    weights = _shares([sum(child) for child in split.numbers])
    terms = (
        weight * share * math.log2(share / before)
        for weight, child in zip(weights, split.numbers, strict=True)
        if weight
        for share, before in zip(_shares(child), parent, strict=True)
        if share
    )
    return math.fsum(terms) / _bits(base)


@pure()
def best_split(data: Table, target: Value) -> Value:
    """The column of `data` with the highest information gain about column `target`. A tie is undefined."""
    features = [feature for feature in data.columns if feature != target]
    if not features:
        raise ValueError("the data set has no feature to split on")
    gains = {feature: information_gain(split_counts(data, feature, target)) for feature in features}
    highest = max(gains.values())
    best = [feature for feature, gain in gains.items() if highest - gain < _TIE]
    if len(best) > 1:
        raise UndefinedError(f"the features {best[0]!r} and {best[1]!r} have the same gain")
    return best[0]


@pure()
def grow_tree(data: Table, target: Value, depth: int | None = None) -> Value:
    """The tree that ID3 learns for column `target`, with at most `depth` questions on a path.

    A leaf gives its commonest class. A tie, between splits or in a leaf, is undefined.
    """
    bounded(len(data.rows) * len(data.columns) ** 2)
    classes = Counter(_column(data, target)).most_common()
    if not classes:
        raise ValueError("the data set has no example")
    if len(classes) == 1 or len(data.columns) == 1 or (depth is not None and depth <= 0):
        if len(classes) > 1 and classes[0][1] == classes[1][1]:
            raise UndefinedError("a leaf has no single commonest class")
        return classes[0][0]
    feature = best_split(data, target)
    below = None if depth is None else depth - 1
    return feature, {value: grow_tree(child, target, below) for value, child in _children(data, feature)}


@pure()
def tree_path(tree: Value, example: Mapping[Value, Value]) -> list[Value]:
    """The features that `tree` asks about `example` (a mapping, or a data set's row), from the root down."""
    return _descend(tree, example)[0]


@pure()
def tree_predict(tree: Value, example: Mapping[Value, Value]) -> Value:
    """The class in the leaf that `example` reaches. A tree is a class, or `(feature, {value: tree, ...})`."""
    return _descend(tree, example)[1]


@generator()
def random_tree(
    rng: Random, features: Mapping[Value, Sequence[Value]], classes: Iterable[Value], depth: int
) -> Value:
    """A tree over `features` (name: values) that asks `depth` different questions on every path.

    The leaves under one question never all agree.
    """
    labels = listed(classes)
    if not 1 <= depth <= len(features):
        raise ValueError("`depth` must be between 1 and the number of features")
    if len(set(labels)) < 2 or any(len(set(values)) < 2 for values in features.values()):
        raise ValueError("a tree needs at least two classes, and two values of each feature")
    bounded(len(features) * max(map(len, features.values())) ** min(depth, 32))
    feature = rng.choice(list(features))
    values = listed(features[feature])
    if depth > 1:
        rest = {name: options for name, options in features.items() if name != feature}
        return feature, {value: random_tree(rng, rest, labels, depth - 1) for value in values}
    leaves = rng.sample(list(dict.fromkeys(labels)), 2) + rng.choices(labels, k=len(values) - 2)
    rng.shuffle(leaves)
    return feature, dict(zip(values, leaves, strict=True))


@generator()
def random_examples(rng: Random, features: Mapping[Value, Sequence[Value]], count: int) -> Table:
    """A data set of `count` different examples, numbered from 1, over `features` (name: values)."""
    options = [listed(values) for values in features.values()]
    possible = bounded(math.prod(map(len, options)))
    if not 0 <= count <= possible:
        raise ValueError(f"these features allow 0 to {possible} different examples, not {count}")
    bounded(count * len(options))
    cells = tuple(_example(options, number) for number in rng.sample(range(possible), count))
    return Table(tuple(range(1, count + 1)), tuple(features), cells)


def _example(options: Sequence[Sequence[Value]], number: int) -> tuple[Value, ...]:
    example = []
    for values in options:
        number, index = divmod(number, len(values))
        example.append(values[index])
    return tuple(example)


def _shares(counts: Counts) -> list[Fraction]:
    exact = [Fraction(count) for count in (counts.values() if isinstance(counts, Mapping) else counts)]
    if any(count < 0 for count in exact):
        raise ValueError("a count cannot be negative")
    whole = sum(exact)
    if not whole:
        raise UndefinedError("a node without examples has no class shares")
    return [count / whole for count in exact]


def _bits(base: Number) -> float:
    if base <= 1:
        raise ValueError("the base of the logarithm must be greater than 1")
    return math.log2(base)


def _column(data: Table, name: Value) -> list[Value]:
    if name not in data.columns:
        raise ValueError(f"the data set has no column {name!r}")
    index = data.columns.index(name)
    return [example[index] for example in data.cells]


def _children(data: Table, feature: Value) -> Iterable[tuple[Value, Table]]:
    """For each value of `feature`, its examples without that column."""
    index = data.columns.index(feature)
    columns = data.columns[:index] + data.columns[index + 1 :]
    groups: dict[Value, list[tuple[Value, ...]]] = {}
    for example in data.cells:
        groups.setdefault(example[index], []).append(example[:index] + example[index + 1 :])
    for value in listed(set(groups)):
        yield value, Table(tuple(range(len(groups[value]))), columns, tuple(groups[value]))


def _descend(tree: Value, example: Mapping[Value, Value]) -> tuple[list[Value], Value]:
    asked = []
    while isinstance(tree, tuple | list):
        feature, branches = tree
        if feature not in example:
            raise ValueError(f"the example has no feature {feature!r}")
        if example[feature] not in branches:
            raise UndefinedError(f"the tree has no branch for {feature} = {example[feature]}")
        asked.append(feature)
        tree = branches[example[feature]]
    return asked, tree
