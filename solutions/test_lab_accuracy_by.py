import pandas as pd
import pytest


@pytest.fixture
def results():
    return pd.DataFrame({"year": [1, 1, 2, 2, 2], "gold": list("aabbb"), "predicted": list("abbba")})


@pytest.mark.public
def test_by_gold(submission, results):
    assert submission.accuracy_by(results, "gold").to_dict() == pytest.approx({"a": 1 / 2, "b": 2 / 3})


@pytest.mark.message(
    en="It must work for any column, and leave the table as it is.",
    de="Die Funktion muss für jede Spalte funktionieren und die Tabelle unverändert lassen.",
)
def test_by_another_column(submission, results):
    results = results.iloc[[4, 0, 2, 1]].copy()
    before = results.copy()
    assert submission.accuracy_by(results, "year").to_dict() == pytest.approx({1: 1 / 2, 2: 1 / 2})
    pd.testing.assert_frame_equal(results, before)
