from math import log

import pytest
from lab_data import headlines


@pytest.fixture
def small():
    return ["Goal goal team", "team coach", "tax law"], ["sport", "sport", "politics"]


@pytest.mark.public
def test_scores(submission, small):
    scores = submission.TextClassifier().fit(*small).log_scores("goal tax")
    expected = {"sport": log(2 / 3 * 3 / 10 * 1 / 10), "politics": log(1 / 3 * 1 / 7 * 2 / 7)}
    assert dict(scores) == pytest.approx(expected)


@pytest.mark.message(
    en="The denominator grows by k for each word of the whole vocabulary.",
    de="Der Nenner wächst um k für jedes Wort des ganzen Vokabulars.",
)
def test_other_k(submission, small):
    scores = submission.TextClassifier(k=0.5).fit(*small).log_scores("team")
    assert dict(scores) == pytest.approx(
        {"sport": log(2 / 3 * 2.5 / 7.5), "politics": log(1 / 3 * 0.5 / 4.5)}
    )


@pytest.mark.message(
    en="A word that no training text has is left out.",
    de="Ein Wort, das in keinem Trainingstext vorkommt, wird weggelassen.",
)
def test_unknown_words(submission, small):
    scores = submission.TextClassifier().fit(*small).log_scores("opera")
    assert dict(scores) == pytest.approx({"sport": log(2 / 3), "politics": log(1 / 3)})


@pytest.mark.message(
    en="A product of many probabilities becomes 0. Add their logarithms.",
    de="Ein Produkt vieler Wahrscheinlichkeiten wird 0. Addieren Sie ihre Logarithmen.",
)
def test_long_text(submission, small):
    scores = submission.TextClassifier().fit(*small).log_scores("law " * 2000)
    assert scores["politics"] == pytest.approx(log(1 / 3) + 2000 * log(2 / 7))


@pytest.mark.weight(2)
@pytest.mark.message(
    en="Trained on 2,000 headlines, it must get 85 % of 2,000 others right.",
    de="Nach dem Training auf 2000 Schlagzeilen müssen 85 % von 2000 anderen stimmen.",
)
def test_accuracy(submission):
    texts, labels = headlines(2000, seed=730_912_466)
    predicted = submission.TextClassifier().fit(*headlines(2000, seed=518_204_937)).predict(texts)
    assert sum(ours == gold for ours, gold in zip(predicted, labels, strict=True)) >= 0.85 * len(labels)
