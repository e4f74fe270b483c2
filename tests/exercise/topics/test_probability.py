from collections import Counter
from fractions import Fraction as F
from itertools import permutations, product
from random import Random

import numpy as np
import pytest
from scipy.stats.contingency import expected_freq

from grader.core.values import Table, UndefinedError
from grader.exercise.topics.cards import card, deck, with_rank, with_suit
from grader.exercise.topics.probability import (
    conditional,
    expected_counts,
    independent,
    joint,
    laplace,
    marginal,
    p_draws,
    posteriors,
    proportions,
    random_split,
    ranking,
    relative_frequency,
    running_frequencies,
    total_probability,
)

HAIR = Table(("early", "late"), ("brown", "red"), ((20, 10), (30, 5)))


def test_cards_of_reiters_lecture():
    hearts, diamonds, eight = with_suit(deck(), "♥"), with_suit(deck(), "♦"), {card("8♥")}
    assert laplace(eight, deck()) == F(1, 32)
    assert laplace(with_rank(deck(), "9"), deck()) == F(4, 32)
    assert p_draws([eight, eight], deck(), replace=True) == F(1, 1024)
    assert p_draws([hearts, hearts], deck(), replace=True) == F(1, 16)
    assert p_draws([hearts, hearts], deck()) == F(7, 124)
    assert p_draws([diamonds, hearts], deck()) == F(2, 31)
    assert p_draws([eight, eight], deck()) == 0


def test_survey_of_reiters_lecture():
    joints = [joint(HAIR, row, column) for row in HAIR.rows for column in HAIR.columns]
    assert joints == [F(4, 13), F(2, 13), F(6, 13), F(1, 13)]
    marginals = [marginal(HAIR, label) for label in ("brown", "red", "early", "late")]
    assert marginals == [F(10, 13), F(3, 13), F(6, 13), F(7, 13)]
    assert conditional(HAIR, "late", "brown") == F(3, 5)
    assert not independent(HAIR)


def test_mitchells_cancer_test():
    priors = {"cancer": F("0.008"), "healthy": F("0.992")}
    positive = {"cancer": F("0.98"), "healthy": F("0.03")}
    assert total_probability(priors, positive) == F(49, 6250) + F(93, 3125)
    assert posteriors(priors, positive) == {"cancer": F(49, 235), "healthy": F(186, 235)}
    assert ranking(posteriors(priors, positive)) == ["healthy", "cancer"]


def test_arthrosis_of_gips_lecture():
    priors = {"ill": F("0.0001"), "well": F("0.9999")}
    stiff = {"ill": F("0.8"), "well": F(4996, 49995)}
    assert total_probability(priors, stiff) == F("0.1")
    assert posteriors(priors, stiff)["ill"] == F(1, 1250)


@pytest.mark.parametrize("seed", range(25))
def test_draws_agree_with_enumeration(seed):
    rng, space = Random(seed), range(6)
    events = [set(rng.sample(range(7), rng.randint(1, 6))) for _ in range(rng.randint(0, 4))]
    for replace, series in [
        (False, permutations(space, len(events))),
        (True, product(space, repeat=len(events))),
    ]:
        hits = [all(x in event for x, event in zip(one, events, strict=True)) for one in series]
        assert p_draws(events, space, replace) == F(sum(hits), len(hits))


@pytest.mark.parametrize("seed", range(15))
def test_tables_agree_with_counting_people_and_with_scipy(seed):
    rng = Random(seed)
    table = Table(
        ("a", "b", "c"), ("x", "y"), tuple((rng.randint(1, 9), rng.randint(1, 9)) for _ in range(3))
    )
    people = [(r, c) for r in table.rows for c in table.columns for _ in range(table[r, c])]
    for pair in product(table.rows, table.columns):
        for a, b in permutations(pair):
            with_b = [person for person in people if b in person]
            assert marginal(table, b) == F(len(with_b), len(people))
            assert joint(table, a, b) == F(people.count(pair), len(people))
            assert conditional(table, a, b) == F(people.count(pair), len(with_b))
    assert np.array(expected_counts(table).cells, float) == pytest.approx(expected_freq(table.cells))
    assert independent(expected_counts(table))


def test_a_label_must_name_one_line_of_the_table():
    with pytest.raises(ValueError, match="'blond' must name"):
        marginal(HAIR, "blond")
    with pytest.raises(ValueError, match="'yes' must name"):
        marginal(Table(("yes", "no"), ("yes", "no"), ((1, 2), (3, 4))), "yes")


def test_frequencies_count_every_draw():
    observed = list("hhshhhhshh")
    assert relative_frequency({"h"}, observed) == F(8, 10)
    assert running_frequencies({"s"}, observed) == [
        relative_frequency({"s"}, observed[:n]) for n in range(1, 11)
    ]


def test_certain_and_impossible_events_are_probabilities_not_counts():
    results = [
        laplace(deck(), deck()),
        laplace([], deck()),
        p_draws([], deck(), True),
        proportions({"a": 3})["a"],
    ]
    assert results == [1, 0, 1, 1]
    assert all(isinstance(result, F) for result in results)


def test_a_students_floats_can_be_carried():
    assert posteriors({"a": 0.25, "b": F(3, 4)}, {"a": 1, "b": 0.5}) == pytest.approx({"a": 0.4, "b": 0.6})


@pytest.mark.parametrize(
    "call",
    [
        lambda: laplace([], []),
        lambda: relative_frequency({1}, []),
        lambda: p_draws([{1}] * 3, {1, 2}),
        lambda: conditional(Table(("a",), ("x", "y"), ((0, 1),)), "a", "x"),
        lambda: proportions({"a": 0, "b": 0}),
        lambda: ranking({"a": 3, "b": F(1, 2), "c": 0.5}),
    ],
)
def test_what_has_no_single_result_is_undefined(call):
    with pytest.raises(UndefinedError):
        call()


def test_too_many_draws_are_refused():
    with pytest.raises(OverflowError):
        p_draws([deck()] * 30, deck())


def test_every_split_is_about_equally_likely():
    rng = Random(1)
    seen = Counter(tuple(random_split(rng, 8, "abc", 2).values()) for _ in range(1200))
    assert set(seen) == {split for split in product(range(2, 9), repeat=3) if sum(split) == 8}
    assert all(150 < times < 250 for times in seen.values())


@pytest.mark.parametrize(("whole", "labels", "least"), [(2, "abc", 1), (5, "", 1), (5, "ab", -1)])
def test_impossible_splits_are_refused(whole, labels, least):
    with pytest.raises(ValueError, match="cannot be split"):
        random_split(Random(1), whole, labels, least)
