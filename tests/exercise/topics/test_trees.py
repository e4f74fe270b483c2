import math
from fractions import Fraction as F
from random import Random

import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier

from grader.core.values import Table, UndefinedError
from grader.exercise.topics import trees


def data_set(columns, examples):
    return Table(tuple(range(len(examples))), tuple(columns), tuple(map(tuple, examples)))


DAYS = """\
Sunny Hot High Weak No, Sunny Hot High Strong No, Overcast Hot High Weak Yes, Rain Mild High Weak Yes,
Rain Cool Normal Weak Yes, Rain Cool Normal Strong No, Overcast Cool Normal Strong Yes,
Sunny Mild High Weak No, Sunny Cool Normal Weak Yes, Rain Mild Normal Weak Yes, Sunny Mild Normal Strong Yes,
Overcast Mild High Strong Yes, Overcast Hot Normal Weak Yes, Rain Mild High Strong No"""
TENNIS = data_set(
    ["Outlook", "Temperature", "Humidity", "Wind", "Play"], [day.split() for day in DAYS.split(",")]
)
"""PlayTennis, from Quinlan (1986) and Mitchell, Machine Learning (1997)."""

FEATURES = {"a": ["x", "y", "z"], "b": ["x", "y"], "c": ["x", "y"]}


def test_mitchells_entropy_and_gains():
    assert trees.entropy([9, 5]) == pytest.approx(0.9402859586706311)
    gains = [trees.information_gain(trees.split_counts(TENNIS, f, "Play")) for f in TENNIS.columns[:4]]
    assert gains == pytest.approx([0.246749819774, 0.029222565659, 0.151835501362, 0.048127030408])
    assert trees.best_split(TENNIS, "Play") == "Outlook"


def test_mitchells_tree_is_grown_and_read():
    tree = trees.grow_tree(TENNIS, "Play")
    rain, sunny = ("Wind", {"Strong": "No", "Weak": "Yes"}), ("Humidity", {"High": "No", "Normal": "Yes"})
    assert tree == ("Outlook", {"Overcast": "Yes", "Rain": rain, "Sunny": sunny})
    assert all(trees.tree_predict(tree, TENNIS[day]) == TENNIS[day, "Play"] for day in TENNIS.rows)
    assert trees.tree_path(tree, TENNIS[0]) == ["Outlook", "Humidity"]
    assert trees.tree_path(tree, TENNIS[2]) == ["Outlook"]
    stump = ("Outlook", {"Overcast": "Yes", "Rain": "Yes", "Sunny": "No"})
    assert trees.grow_tree(TENNIS, "Play", depth=1) == stump


@pytest.mark.parametrize("base", [2, math.e, 10])
def test_entropy_agrees_with_scipy(base):
    rng = Random(1)
    for _ in range(40):
        counts = [rng.randint(1, 9), *(rng.randint(0, 9) for _ in range(rng.randint(0, 4)))]
        expected = pytest.approx(stats.entropy(counts, base=base))
        assert trees.entropy(counts, base) == expected
        assert trees.entropy({i: count / sum(counts) for i, count in enumerate(counts)}, base) == expected


@pytest.mark.parametrize("seed", range(10))
def test_splits_agree_with_scikit_learn(seed):
    rng = Random(seed)
    features = [[rng.randint(0, 1) for _ in range(3)] for _ in range(60)]
    labels = rng.choices("abc", k=60)
    data = data_set([0, 1, 2, "y"], [[*x, y] for x, y in zip(features, labels, strict=True)])
    stump = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(features, labels).tree_
    best = trees.best_split(data, "y")
    assert best == stump.feature[0]
    split = trees.split_counts(data, best, "y")
    assert trees.split_entropy(split) == pytest.approx(stump.impurity[1:] @ stump.n_node_samples[1:] / 60)
    information = mutual_info_score([x[best] for x in features], labels)
    assert trees.information_gain(split, math.e) == pytest.approx(information)
    counts = [labels.count(label) for label in "abc"]
    root = DecisionTreeClassifier(max_depth=1).fit(features, labels).tree_
    assert trees.gini(counts) == pytest.approx(root.impurity[0])
    assert trees.purity(counts) == pytest.approx(root.value[0].max() / root.value[0].sum())


def test_nothing_to_gain_is_exactly_zero_and_an_empty_child_is_ignored():
    split = data_set("ab", [[1, 2], [0, 0], [7, 14]])
    assert trees.information_gain(split) == 0
    assert trees.split_entropy(split) == pytest.approx(trees.entropy([1, 2]))
    assert str(trees.entropy([5, 0])) == "0.0"


def test_purity_and_gini_are_exact():
    assert (trees.purity({"a": 1, "b": 2}), trees.gini([1, 2])) == (F(2, 3), F(4, 9))


@pytest.mark.parametrize(
    "call",
    [
        lambda: trees.best_split(data_set("aby", ["xyp", "yxq", "yxq"]), "y"),
        lambda: trees.grow_tree(data_set("ay", ["xp", "xq"]), "y"),
        lambda: trees.entropy([0, 0]),
        lambda: trees.tree_predict(("a", {"x": "p"}), {"a": "y"}),
    ],
)
def test_what_has_no_single_result_is_undefined(call):
    with pytest.raises(UndefinedError):
        call()


def test_a_random_tree_asks_new_questions_that_matter():
    examples = trees.random_examples(Random(0), FEATURES, 12)
    assert len(set(examples.cells)) == 12
    drawn = [trees.random_tree(Random(seed), FEATURES, "pq", 2) for seed in range(20)]
    assert {root for root, _ in drawn} == set(FEATURES)
    for tree in drawn:
        assert all(len(set(trees.tree_path(tree, examples[row]))) == 2 for row in examples.rows)
        assert all(set(leaves.values()) == {"p", "q"} for _, leaves in tree[1].values())


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: trees.entropy([3, -1]), "negative"),
        (lambda: trees.entropy([1, 1], base=1), "greater than 1"),
        (lambda: trees.split_counts(TENNIS, "Rain", "Play"), "no column 'Rain'"),
        (lambda: trees.best_split(data_set("y", ["p"]), "y"), "no feature"),
        (lambda: trees.tree_path(("a", {"x": "p"}), {"b": "x"}), "no feature 'a'"),
        (lambda: trees.random_tree(Random(0), FEATURES, "pq", 4), "`depth` must be"),
        (lambda: trees.random_tree(Random(0), FEATURES, "p", 1), "two classes"),
        (lambda: trees.random_tree(Random(0), dict.fromkeys(range(40), "xy"), "pq", 40), "a size must be"),
        (lambda: trees.random_examples(Random(0), FEATURES, 13), "0 to 12"),
    ],
)
def test_a_wrong_call_names_its_cause(call, cause):
    with pytest.raises((ValueError, OverflowError), match=cause):
        call()
