import math
from collections import Counter
from fractions import Fraction as F
from random import Random

import pytest
from sklearn.naive_bayes import CategoricalNB

from grader.core.values import Table, UndefinedError
from grader.exercise.topics.naive_bayes import (
    bernoulli_factors,
    bernoulli_scores,
    categorical_scores,
    class_priors,
    count_table,
    likelihood_table,
    multinomial_log_scores,
    multinomial_scores,
    random_count_table,
    random_dataset,
)
from grader.exercise.topics.probability import proportions

PLAY_TENNIS = [
    line.split()
    for line in [
        "Sunny Hot High Weak No",
        "Sunny Hot High Strong No",
        "Overcast Hot High Weak Yes",
        "Rain Mild High Weak Yes",
        "Rain Cool Normal Weak Yes",
        "Rain Cool Normal Strong No",
        "Overcast Cool Normal Strong Yes",
        "Sunny Mild High Weak No",
        "Sunny Cool Normal Weak Yes",
        "Rain Mild Normal Weak Yes",
        "Sunny Mild Normal Strong Yes",
        "Overcast Mild High Strong Yes",
        "Overcast Hot Normal Weak Yes",
        "Rain Mild High Strong No",
    ]
]


def scores_for(examples, features, observed, k):
    priors = class_priors(row[-1] for row in examples)
    tables = [
        count_table([(row[i], row[-1]) for row in examples], values, priors)
        for i, values in enumerate(features)
    ]
    return categorical_scores(priors, [likelihood_table(table, k) for table in tables], observed)


@pytest.mark.parametrize(
    ("k", "no", "yes", "p_no"),
    [(0, F(18, 875), F(1, 189), F(486, 611)), (1, F(25, 1372), F(6, 847), F(3025, 4201))],
)
def test_mitchells_play_tennis(k, no, yes, p_no):
    features = [{row[i] for row in PLAY_TENNIS} for i in range(4)]
    scores = scores_for(PLAY_TENNIS, features, ["Sunny", "Cool", "High", "Strong"], k)
    assert scores == {"No": no, "Yes": yes}
    assert proportions(scores) == {"No": p_no, "Yes": 1 - p_no}


def test_count_table_of_reiters_lecture():
    estimates = likelihood_table(Table(("a", "b", "c"), (1, 2), ((3, 2), (5, 7), (0, 1))))
    assert estimates.cells == ((F(3, 8), F(2, 10)), (F(5, 8), F(7, 10)), (0, F(1, 10)))


def test_absent_words_count_in_the_spam_filter_of_reiters_lecture():
    presence = Table(("casino", "text"), ("spam", "other"), ((F(45, 50), F(25, 50)), (F(15, 50), F(35, 50))))
    assert bernoulli_factors(presence, ["casino"]).cells == ((F("0.9"), F("0.5")), (F("0.7"), F("0.3")))
    scores = bernoulli_scores({"spam": F(1, 2), "other": F(1, 2)}, presence, ["casino", "casino", "new"])
    assert scores == {"spam": F("0.315"), "other": F("0.075")}


def test_foreign_films_of_jurafsky_and_martin():
    words = ("I", "always", "like", "foreign", "films")
    percents = [(9, 16), (7, 6), (29, 6), (4, 15), (8, 11)]
    table = Table(words, ("pos", "neg"), tuple((F(a, 100), F(b, 100)) for a, b in percents))
    scores = multinomial_scores({"pos": F(1, 2), "neg": F(1, 2)}, table, words)
    assert scores == {"pos": F(1827, 625000000), "neg": F(297, 62500000)}
    assert proportions(scores) == {"pos": F(203, 533), "neg": F(330, 533)}


@pytest.mark.parametrize("seed", range(15))
def test_categorical_model_agrees_with_scikit_learn(seed):
    rng = Random(seed)
    features = [range(rng.randint(2, 4)) for _ in range(3)]
    examples = random_dataset(rng, features, {name: rng.randint(2, 12) for name in "abc"})
    observed, k = [rng.choice(values) for values in features], rng.choice([F(1, 2), 1, 2])
    model = CategoricalNB(alpha=float(k), min_categories=[len(values) for values in features])
    model.fit([row[:-1] for row in examples], [row[-1] for row in examples])
    ours = [math.log(score) for score in scores_for(examples, features, observed, k).values()]
    assert ours == pytest.approx(model.predict_joint_log_proba([observed])[0])


def test_log_scores_survive_long_documents_but_not_zeros():
    table = Table(("a", "b"), ("c",), ((F(1, 1024),), (0,)))
    assert multinomial_log_scores({"c": F(1, 2)}, table, ["a"] * 500, 2) == pytest.approx({"c": -5001})
    with pytest.raises(UndefinedError):
        multinomial_log_scores({"c": 1}, table, ["b"])


def test_a_score_is_never_a_count():
    assert isinstance(multinomial_scores({"c": 1}, Table((), ("c",), ()), [])["c"], F)


def test_each_feature_needs_a_value():
    with pytest.raises(ValueError, match="one observed value for each table"):
        categorical_scores({"c": 1}, [Table(("a",), ("c",), ((1,),))], [])


def test_drawn_tables_and_data_sets_have_the_class_sizes():
    rng, sizes = Random(3), {"spam": 9, "ham": 14}
    table = random_count_table(rng, ["x", "y", "z"], sizes, 2)
    assert {name: sum(table[value, name] for value in "xyz") for name in table.columns} == sizes
    assert min(map(min, table.cells)) >= 2
    examples = random_dataset(rng, ["xyz", "uv"], sizes, 3)
    assert count_table([(row[0], row[2]) for row in examples], "xyz", ["spam"]).cells == ((3,), (3,), (3,))
    assert Counter(name for _, _, name in examples) == sizes
    assert all(first in "xyz" and second in "uv" for first, second, _ in examples)


def test_huge_tables_and_data_sets_are_refused():
    with pytest.raises(OverflowError):
        random_dataset(Random(1), ["xy"], {"a": 10**9})
    with pytest.raises(OverflowError):
        count_table([], range(1000), range(1000))
