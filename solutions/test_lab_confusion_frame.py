import pandas as pd
import pytest
from lab_data import predictions


@pytest.mark.public
def test_small(submission):
    results = pd.DataFrame({"gold": ["a", "a", "a", "b"], "predicted": ["a", "b", "b", "b"]})
    assert submission.confusion_frame(results).to_dict("index") == {
        "a": {"a": 1, "b": 2},
        "b": {"a": 0, "b": 1},
    }


def test_large(submission):
    results = predictions(500, seed=351_690_274)
    counts = submission.confusion_frame(results.copy()).stack()
    assert counts[counts > 0].to_dict() == results.value_counts(["gold", "predicted"]).to_dict()


@pytest.mark.message(
    en="A label needs its row and its column even if it is never predicted, or never right.",
    de="Eine Klasse braucht ihre Zeile und ihre Spalte auch dann, wenn sie nur auf einer Seite vorkommt.",
)
def test_label_on_one_side(submission):
    counts = submission.confusion_frame(pd.DataFrame({"gold": ["c", "a"], "predicted": ["b", "a"]}))
    assert list(counts.index) == list(counts.columns) == ["a", "b", "c"]
    assert counts.to_numpy().tolist() == [[1, 0, 0], [0, 0, 0], [0, 1, 0]]
