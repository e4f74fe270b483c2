"""Evaluating a classifier: confusion matrices, the measures and their averages.

Measures take a confusion matrix. `rows` says whether its rows are "gold" or "predicted"; left out,
they are gold unless the table's row title is "predicted". `zero_division` is the result of 0/0:
0, 1, or None for undefined, which has the variant drawn again.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import NamedTuple

from grader.core.values import Number, Table, UndefinedError, Value, listed, order
from grader.exercise.topics.naive_bayes import count_table
from grader.exercise.topics.probability import share
from grader.exercise.topics.registry import bounded, generator, pure
from grader.exercise.topics.tables import column_sums, total


class _Outcomes(NamedTuple):
    tp: Number
    fp: Number
    fn: Number
    tn: Number


_MEASURES: dict[str, Callable[[_Outcomes], tuple[Number, Number]]] = {
    "precision": lambda n: (n.tp, n.tp + n.fp),
    "recall": lambda n: (n.tp, n.tp + n.fn),
    "specificity": lambda n: (n.tn, n.tn + n.fp),
    "f1": lambda n: (2 * n.tp, 2 * n.tp + n.fp + n.fn),
}


@pure()
def confusion_matrix(
    gold: Sequence[Value],
    predicted: Sequence[Value],
    labels: Sequence[Value] | None = None,
    rows: str = "gold",
) -> Table:
    """How often each gold label met each predicted label, in the order of `labels` (default: sorted).

    `rows` is "gold" (as in scikit-learn) or "predicted" (as in Jurafsky and Martin). The table is
    titled accordingly, so the measures read it the right way round.
    """
    if len(gold) != len(predicted):
        raise ValueError(f"there are {len(gold)} gold labels but {len(predicted)} predicted ones")
    seen = {*gold, *predicted}
    classes = tuple(listed(seen if labels is None else labels))
    if strays := seen - set(classes):
        raise ValueError(f"the label {min(strays, key=order)!r} is not among `labels`")
    if len(set(classes)) < len(classes):
        raise ValueError("`labels` names a class twice")
    pairs = zip(gold, predicted, strict=True) if _is_gold(rows) else zip(predicted, gold, strict=True)
    columns = "predicted" if _is_gold(rows) else "gold"
    return replace(count_table(pairs, classes, classes), row_title=rows, column_title=columns)


@pure(tex=r"\mathrm{TP}(#2)")
def true_positives(matrix: Table, label: Value, rows: str | None = None) -> Number:
    """How many items of class `label` were predicted as such. `rows` is "gold" or "predicted"."""
    return _outcomes_of(matrix, label, rows).tp


@pure(tex=r"\mathrm{FP}(#2)")
def false_positives(matrix: Table, label: Value, rows: str | None = None) -> Number:
    """How many items of other classes were predicted as `label`. `rows` is "gold" or "predicted"."""
    return _outcomes_of(matrix, label, rows).fp


@pure(tex=r"\mathrm{FN}(#2)")
def false_negatives(matrix: Table, label: Value, rows: str | None = None) -> Number:
    """How many items of class `label` were predicted as another. `rows` is "gold" or "predicted"."""
    return _outcomes_of(matrix, label, rows).fn


@pure(tex=r"\mathrm{TN}(#2)")
def true_negatives(matrix: Table, label: Value, rows: str | None = None) -> Number:
    """How many items neither are nor were predicted as `label`. `rows` is "gold" or "predicted"."""
    return _outcomes_of(matrix, label, rows).tn


@pure()
def support(matrix: Table, label: Value, rows: str | None = None) -> Number:
    """How many items have the gold label `label`: TP + FN. `rows` is "gold" or "predicted"."""
    counts = _outcomes_of(matrix, label, rows)
    return counts.tp + counts.fn


@pure()
def accuracy(matrix: Table) -> Number:
    """The share of items on the diagonal of a confusion matrix."""
    right = sum(counts.tp for counts in _outcomes(matrix, None).values())
    return _ratio(right, total(matrix), None)


@pure(tex="P(#2)")
def precision(
    matrix: Table, label: Value, rows: str | None = None, zero_division: int | None = None
) -> Number:
    """TP / (TP + FP) of class `label` in a confusion matrix.

    `rows` is "gold" or "predicted"; left out, the rows are gold unless titled "predicted".
    `zero_division` is the result of 0/0: 0, 1, or None to draw the variant again.
    """
    return _measure("precision", _outcomes_of(matrix, label, rows), zero_division)


@pure(tex="R(#2)")
def recall(matrix: Table, label: Value, rows: str | None = None, zero_division: int | None = None) -> Number:
    """TP / (TP + FN) of class `label`, also called sensitivity. Options as for `precision`."""
    return _measure("recall", _outcomes_of(matrix, label, rows), zero_division)


@pure()
def specificity(
    matrix: Table, label: Value, rows: str | None = None, zero_division: int | None = None
) -> Number:
    """TN / (TN + FP) of class `label`: the recall of all the rest. Options as for `precision`."""
    return _measure("specificity", _outcomes_of(matrix, label, rows), zero_division)


@pure()
def f_score(
    matrix: Table,
    label: Value,
    beta: Number = 1,
    rows: str | None = None,
    zero_division: int | None = None,
) -> Number:
    """F1 of class `label` as 2 TP / (2 TP + FP + FN); with `beta`, recall weighs β times as much.

    Unlike `harmonic_mean`, this is 0 where there are errors but no true positive.
    Other options as for `precision`.
    """
    tp, fp, fn, _ = _outcomes_of(matrix, label, rows)
    hits = (1 + beta * beta) * tp
    return _ratio(hits, hits + fp + beta * beta * fn, zero_division)


@pure(tex=r"\frac{2 \cdot #1 \cdot #2}{#1 + #2}")
def harmonic_mean(a: Number, b: Number, zero_division: int | None = None) -> Number:
    """2ab / (a + b): F1, from precision and recall. `zero_division` is the result if both are 0."""
    return _ratio(2 * a * b, a + b, zero_division)


@pure()
def macro_average(
    matrix: Table, measure: str, rows: str | None = None, zero_division: int | None = None
) -> Number:
    """The mean of `measure` ("precision", "recall", "specificity" or "f1") over the classes.

    Options as for `precision`.
    """
    scores = [_measure(measure, counts, zero_division) for counts in _outcomes(matrix, rows).values()]
    return _ratio(sum(scores), len(scores), None)


@pure()
def weighted_average(
    matrix: Table, measure: str, rows: str | None = None, zero_division: int | None = None
) -> Number:
    """As `macro_average`, but each class counts as often as it has gold items."""
    present = [counts for counts in _outcomes(matrix, rows).values() if counts.tp + counts.fn]
    weighted = sum((n.tp + n.fn) * _measure(measure, n, zero_division) for n in present)
    return _ratio(weighted, sum(n.tp + n.fn for n in present), None)


@pure()
def micro_average(
    matrix: Table, measure: str, rows: str | None = None, zero_division: int | None = None
) -> Number:
    """`measure` of TP, FP, FN and TN added up over the classes. Arguments as for `macro_average`."""
    pooled = _Outcomes(*map(sum, zip(*_outcomes(matrix, rows).values(), strict=True)))
    return _measure(measure, pooled, zero_division)


@pure()
def macro_f1(
    matrix: Table, rule: str = "mean_of_f1", rows: str | None = None, zero_division: int | None = None
) -> Number:
    """Macro F1 by either textbook `rule`. Other options as for `precision`.

    "mean_of_f1" averages the classes' F1, as scikit-learn does. "f1_of_means" is the harmonic mean
    of macro precision and macro recall.
    """
    if rule == "mean_of_f1":
        return macro_average(matrix, "f1", rows, zero_division)
    if rule != "f1_of_means":
        raise ValueError(f'`rule` is "mean_of_f1" or "f1_of_means", not {rule!r}')
    mean_precision = macro_average(matrix, "precision", rows, zero_division)
    return harmonic_mean(mean_precision, macro_average(matrix, "recall", rows, zero_division), zero_division)


@generator()
def random_labels(
    rng: Random, labels: Iterable[Value], counts: Sequence[Sequence[int]]
) -> tuple[list[Value], list[Value]]:
    """`(gold, predicted)`: two lists in random order whose confusion matrix (gold rows) is `counts`."""
    classes = listed(labels)
    if len(counts) != len(classes) or any(len(row) != len(classes) for row in counts):
        raise ValueError("`counts` needs one row and one column for each label")
    bounded(len(classes) ** 2)
    bounded(sum(bounded(count) for row in counts for count in row))
    pairs = [
        (gold, predicted)
        for gold, row in zip(classes, counts, strict=True)
        for predicted, count in zip(classes, row, strict=True)
        for _ in range(count)
    ]
    rng.shuffle(pairs)
    return [gold for gold, _ in pairs], [predicted for _, predicted in pairs]


def _is_gold(rows: str) -> bool:
    if rows not in ("gold", "predicted"):
        raise ValueError(f'`rows` is "gold" or "predicted", not {rows!r}')
    return rows == "gold"


def _outcomes(matrix: Table, rows: str | None) -> dict[Value, _Outcomes]:
    """Each class against all the rest."""
    if not isinstance(matrix, Table):
        raise TypeError("a confusion matrix is a table: make one with confusion_matrix() or table()")
    once = Counter(set(matrix.rows))
    if not once or not once == Counter(matrix.rows) == Counter(matrix.columns):
        raise ValueError("a confusion matrix has the same labels on its rows and its columns, each once")
    by_gold = matrix.row_title != "predicted" if rows is None else _is_gold(rows)
    totals, items = column_sums(matrix), total(matrix)
    outcomes = {}
    for label, cells in zip(matrix.rows, matrix.numbers, strict=True):
        tp = cells[matrix.columns.index(label)]
        along, down = sum(cells) - tp, totals[label] - tp
        fn, fp = (along, down) if by_gold else (down, along)
        outcomes[label] = _Outcomes(tp, fp, fn, items - tp - fp - fn)
    return outcomes


def _outcomes_of(matrix: Table, label: Value, rows: str | None) -> _Outcomes:
    outcomes = _outcomes(matrix, rows)
    if label not in outcomes:
        raise ValueError(f"the confusion matrix has no class {label!r}")
    return outcomes[label]


def _measure(measure: str, counts: _Outcomes, zero_division: int | None) -> Number:
    if measure not in _MEASURES:
        raise ValueError(f"`measure` is one of {', '.join(_MEASURES)}, not {measure!r}")
    return _ratio(*_MEASURES[measure](counts), zero_division)


def _ratio(part: Number, whole: Number, zero_division: int | None) -> Number:
    if zero_division not in (0, 1, None):
        raise ValueError(f"`zero_division` is 0, 1 or None, not {zero_division!r}")
    if whole:
        return share(part, whole)
    if zero_division is None:
        raise UndefinedError("0/0 is undefined; `zero_division` can give it a value")
    return Fraction(zero_division)
