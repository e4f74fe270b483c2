import lab_evaluation
import pandas as pd
import pytest
from lab_data import predictions


@pytest.mark.public
def test_small(submission):
    scores = submission.score_frame(pd.DataFrame({"gold": ["a", "a", "b"], "predicted": ["a", "b", "b"]}))
    assert scores.loc["a", ["precision", "recall", "f1"]].tolist() == pytest.approx([1, 1 / 2, 2 / 3])


@pytest.mark.parametrize("measure", ["precision", "recall", "f1"])
def test_large(submission, measure):
    results = predictions(500, seed=829_403_716)
    expected = lab_evaluation.score_frame(results)[measure].to_dict()
    assert submission.score_frame(results)[measure].to_dict() == pytest.approx(expected)


@pytest.mark.message(en="0 / 0 counts as 0 here.", de="0 / 0 zählt hier als 0.")
def test_label_that_is_never_predicted(submission):
    scores = submission.score_frame(pd.DataFrame({"gold": ["a", "b"], "predicted": ["a", "a"]}))
    assert scores.loc["b", ["precision", "recall", "f1"]].tolist() == [0, 0, 0]
