import lab_softmax
import numpy as np
import pytest
from lab_data import clouds


@pytest.mark.message(
    en="Move one weight at a time, by h in each direction, and put it back afterwards.",
    de="Verschieben Sie jeweils ein Gewicht um h in beide Richtungen und setzen Sie es danach zurück.",
)
@pytest.mark.parametrize("h", [1e-5, 0.5])
def test_central_differences(submission, h):
    """With the large `h` they differ from the true gradient. They are those of the student's own loss."""
    X, y = clouds(20, seed=275_830_461)
    W = np.random.default_rng(2).normal(size=(4, 3))
    found = submission.numeric_gradient(passed := W.copy(), X, y, h)
    np.testing.assert_allclose(passed, W)
    assert np.abs(found).max() > 0
    if not np.allclose(found, lab_softmax.numeric_gradient(W, X, y, h), atol=1e-6):
        steps = h * np.eye(W.size).reshape(-1, *W.shape)
        loss = submission.loss_and_gradient
        slopes = [(loss(W + step, X, y)[0] - loss(W - step, X, y)[0]) / (2 * h) for step in steps]
        np.testing.assert_allclose(found, np.reshape(slopes, W.shape), atol=1e-6)
