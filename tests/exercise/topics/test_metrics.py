from fractions import Fraction as F
from random import Random

import pytest
from sklearn import metrics as sk

from grader.core.values import Table, UndefinedError
from grader.exercise.topics import metrics as m

SEEDS = range(12)


def square(labels, cells, **titles):
    return Table(tuple(labels), tuple(labels), tuple(map(tuple, cells)), **titles)


def labelled(seed):
    """Short lists over several classes, so that some class is often never predicted or never gold."""
    rng = Random(seed)
    labels = list("abcde")[: rng.randint(2, 5)]
    size = rng.choice([4, 6, 40])
    return labels, rng.choices(labels, k=size), rng.choices(labels, k=size)


@pytest.mark.parametrize("seed", SEEDS)
def test_matrix_and_counts_agree_with_scikit_learn(seed):
    labels, gold, predicted = labelled(seed)
    expected = sk.confusion_matrix(gold, predicted, labels=labels)
    binary = sk.multilabel_confusion_matrix(gold, predicted, labels=labels)
    for rows, cells in [("gold", expected), ("predicted", expected.T)]:
        matrix = m.confusion_matrix(gold, predicted, labels, rows)
        assert list(map(list, matrix.cells)) == cells.tolist()
        assert m.accuracy(matrix) == pytest.approx(sk.accuracy_score(gold, predicted))
        for label, ((tn, fp), (fn, tp)) in zip(labels, binary.tolist(), strict=True):
            assert m.true_positives(matrix, label) == tp
            assert m.false_positives(matrix, label) == fp
            assert m.false_negatives(matrix, label) == fn
            assert m.true_negatives(matrix, label) == tn
            assert m.support(matrix, label) == gold.count(label)


@pytest.mark.parametrize("zero", [0, 1])
@pytest.mark.parametrize("seed", SEEDS)
def test_measures_and_averages_agree_with_scikit_learn(seed, zero):
    labels, gold, predicted = labelled(seed)
    matrix = m.confusion_matrix(gold, predicted, labels, rows="predicted" if seed % 2 else "gold")

    def oracle(**options):
        return sk.precision_recall_fscore_support(
            gold, predicted, labels=labels, zero_division=zero, **options
        )[:3]

    for measure, expected in zip([m.precision, m.recall, m.f_score], oracle(), strict=True):
        assert [measure(matrix, label, zero_division=zero) for label in labels] == pytest.approx(expected)
    f2 = [m.f_score(matrix, label, beta=2, zero_division=zero) for label in labels]
    assert f2 == pytest.approx(oracle(beta=2)[2])
    for name in ["macro", "micro", "weighted"]:
        average = getattr(m, f"{name}_average")
        ours = [average(matrix, measure, zero_division=zero) for measure in ["precision", "recall", "f1"]]
        assert ours == pytest.approx(oracle(average=name))
    rest = [g != "a" for g in gold], [p != "a" for p in predicted]
    assert m.specificity(matrix, "a", zero_division=zero) == pytest.approx(
        sk.recall_score(*rest, zero_division=zero)
    )


PUBLISHED = {
    "Jurafsky and Martin, three classes of mail": (
        square(["urgent", "normal", "spam"], [[8, 10, 1], [5, 60, 50], [3, 30, 200]], row_title="predicted"),
        {
            "precision": "8/19 12/23 200/233 61132/101821 27935752/37368307 268/367",
            "recall": "1/2 3/5 200/251 1587/2510 268/367 268/367",
            "f1": "16/35 24/43 100/121 111796/182105 49271468/66832535 268/367",
        },
        "194032968/315031247",
    ),
    "scikit-learn, classification_report": (
        m.confusion_matrix([0, 1, 2, 2, 2], [0, 0, 2, 2, 1]),
        {
            "precision": "1/2 0 1 1/2 7/10 3/5",
            "recall": "1 0 2/3 5/9 3/5 3/5",
            "f1": "2/3 0 4/5 22/45 46/75 3/5",
        },
        "10/19",
    ),
    "scikit-learn, f1_score": (
        m.confusion_matrix([0, 1, 2, 0, 1, 2], [0, 2, 1, 0, 0, 1]),
        {
            "precision": "2/3 0 0 2/9 2/9 1/3",
            "recall": "1 0 0 1/3 1/3 1/3",
            "f1": "4/5 0 0 4/15 4/15 1/3",
        },
        "4/15",
    ),
}
"""Source: the matrix; by measure each class, then macro, weighted and micro; F1 of the macro averages."""


@pytest.mark.parametrize("source", PUBLISHED)
def test_published_examples_come_out_exactly(source):
    matrix, figures, f1_of_means = PUBLISHED[source]
    for name, measure in [("precision", m.precision), ("recall", m.recall), ("f1", m.f_score)]:
        ours = [measure(matrix, label) for label in matrix.rows]
        ours += [average(matrix, name) for average in (m.macro_average, m.weighted_average, m.micro_average)]
        assert ours == [F(figure) for figure in figures[name].split()]
        assert all(isinstance(value, F) for value in ours)
    assert m.accuracy(matrix) == F(figures["f1"].split()[5])
    assert m.macro_f1(matrix) == F(figures["f1"].split()[3])
    assert m.macro_f1(matrix, "f1_of_means") == F(f1_of_means)


def test_jurafsky_and_martins_classifier_that_never_finds_a_pie():
    matrix = square(["pie", "other"], [[0, 100], [0, 999_900]])
    assert m.accuracy(matrix) == F(9999, 10000)
    assert m.recall(matrix, "pie") == m.f_score(matrix, "pie") == 0
    with pytest.raises(UndefinedError):
        m.precision(matrix, "pie")
    with pytest.raises(UndefinedError):
        m.harmonic_mean(m.precision(matrix, "pie", zero_division=0), m.recall(matrix, "pie"))


def test_manning_raghavan_and_schuetzes_two_binary_classifiers():
    tables = [square([1, 0], [[10, 10], [10, 970]]), square([1, 0], [[90, 10], [10, 890]])]
    precisions = [m.precision(table, 1) for table in tables]
    assert precisions == [F(1, 2), F(9, 10)]
    assert m.precision(square([1, 0], [[100, 20], [20, 1860]]), 1) == F(5, 6)
    assert m.macro_average(square([1, 2], [[10, 10], [10, 90]]), "precision") == F(7, 10)
    assert m.micro_average(square([1, 2], [[10, 10], [10, 90]]), "precision") == F(5, 6)


def test_the_stated_orientation_beats_the_title():
    matrix = square("ab", [[8, 2], [4, 6]], row_title="predicted")
    assert m.precision(matrix, "a") == F(8, 10)
    assert m.precision(matrix, "a", rows="gold") == F(8, 12)


def test_columns_may_be_in_another_order_than_rows():
    matrix = Table(("a", "b"), ("b", "a"), ((2, 8), (6, 4)))
    assert (m.accuracy(matrix), m.recall(matrix, "a")) == (F(14, 20), F(8, 10))


def test_a_class_without_gold_items_has_no_weight_even_if_its_recall_is_undefined():
    assert m.weighted_average(m.confusion_matrix("aaa", "aab"), "recall") == F(2, 3)


def test_a_students_floats_are_accepted():
    assert m.harmonic_mean(0.5, F(1, 4)) == pytest.approx(1 / 3)
    assert m.precision(square("ab", [[8.0, 2], [F(4), 6]]), "a") == pytest.approx(2 / 3)


def test_random_labels_have_the_matrix_asked_for_in_varying_order():
    draws = [m.random_labels(Random(seed), "xy", [[3, 1], [2, 5]]) for seed in range(5)]
    assert {m.confusion_matrix(*draw).cells for draw in draws} == {((3, 1), (2, 5))}
    assert len({tuple(gold) for gold, _ in draws}) > 1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: m.confusion_matrix("ab", "a"), "2 gold labels but 1"),
        (lambda: m.confusion_matrix("ab", "ac", "ab"), "'c' is not among"),
        (lambda: m.confusion_matrix("ab", "ab", "aab"), "twice"),
        (lambda: m.confusion_matrix("ab", "ab", rows="true"), "not 'true'"),
        (lambda: m.confusion_matrix(range(400), range(400)), "a size must be"),
        (lambda: m.precision(square("ab", [[1, 1], [1, 1]]), "c"), "no class 'c'"),
        (lambda: m.accuracy(Table(("a",), ("b",), ((1,),))), "same labels"),
        (lambda: m.accuracy([[1, 2], [3, 4]]), "is a table"),
        (lambda: m.macro_average(square("a", [[1]]), "F"), "one of precision"),
        (lambda: m.macro_f1(square("a", [[1]]), "mean"), "mean_of_f1"),
        (lambda: m.harmonic_mean(1, 1, zero_division=2), "0, 1 or None"),
        (lambda: m.random_labels(Random(0), "ab", [[1, 2]]), "one row and one column"),
        (lambda: m.random_labels(Random(0), "a", [[10**9]]), "a size must be"),
    ],
)
def test_a_wrong_call_names_its_cause(call, cause):
    with pytest.raises((ValueError, TypeError, OverflowError), match=cause):
        call()
