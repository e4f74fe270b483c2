import numpy as np
import pytest


@pytest.mark.public
def test_rows(submission):
    P = submission.softmax_rows(np.log([[1.0, 1.0, 2.0], [1.0, 3.0, 6.0]]))
    np.testing.assert_allclose(P, [[0.25, 0.25, 0.5], [0.1, 0.3, 0.6]])


@pytest.mark.message(
    en="exp(1000) overflows. Subtract each row's largest score first, and leave the argument as it is.",
    de="exp(1000) läuft über. Ziehen Sie zuerst das Maximum jeder Zeile ab, ohne das Argument zu verändern.",
)
def test_large_scores(submission):
    scores = np.array([[1000.0, 1000.0], [-1000.0, -1000.0 + np.log(3)]])
    before = scores.copy()
    np.testing.assert_allclose(submission.softmax_rows(scores), [[0.5, 0.5], [0.25, 0.75]])
    np.testing.assert_array_equal(scores, before)
